package io.tideline.broker.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.jspecify.annotations.Nullable;

/** A PEM file as it was at one moment. What is wrong with it is a {@link StartupException} that quotes none of it. */
record PemFile(Path path, String text) {
    private static final int MAX_BYTES = 4 << 20;

    static PemFile read(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw refuse(path, "it is too large to be PEM, so check the path");
            }
            return new PemFile(path, new String(bytes, UTF_8).replace("\uFEFF", ""));
        } catch (NoSuchFileException missing) {
            throw refuse(path, "there is no such file, so check the path");
        } catch (AccessDeniedException denied) {
            throw refuse(path, "this user may not read it, so change its owner or mode");
        } catch (IOException cause) {
            throw refuse(path, "it cannot be read (%s), so check the path".formatted(cause.getMessage()));
        }
    }

    /** In the file's order, and at least one. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object block : blocks()) {
            if (block instanceof X509CertificateHolder certificate) {
                try {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
                } catch (CertificateException cause) {
                    throw refuse("a certificate in it is malformed (%s), so replace it".formatted(cause.getMessage()));
                }
            }
        }
        if (certificates.isEmpty()) {
            throw refuse("it holds no certificate, so name a file with a 'BEGIN CERTIFICATE' line");
        }
        return List.copyOf(certificates);
    }

    PrivateKey privateKey(@Nullable String password) {
        for (Object block : blocks()) {
            PrivateKeyInfo key = keyIn(block, password);
            if (key != null) {
                try {
                    return new JcaPEMKeyConverter().getPrivateKey(key);
                } catch (PEMException unknown) {
                    throw refuseKindOfKey();
                }
            }
        }
        throw refuse("it holds no private key, so name a file with a 'BEGIN PRIVATE KEY' line");
    }

    StartupException refuseKindOfKey() {
        return refuse("its key is of a kind that is not supported, so use RSA, ECDSA or Ed25519");
    }

    StartupException refuse(String reasonAndFix) {
        return refuse(path, reasonAndFix);
    }

    @Override
    public String toString() {
        return path.toString();
    }

    private @Nullable PrivateKeyInfo keyIn(Object block, @Nullable String password) {
        if (block instanceof PrivateKeyInfo key) {
            return key;
        }
        if (block instanceof PEMKeyPair pair) {
            return pair.getPrivateKeyInfo();
        }
        if (!(block instanceof PKCS8EncryptedPrivateKeyInfo || block instanceof PEMEncryptedKeyPair)) {
            return null;
        }
        if (password == null) {
            throw refuse("its key is encrypted, so set 'ssl.key.password'");
        }
        try {
            return Decryption.decrypt(block, password.toCharArray());
        } catch (IOException | PKCSException | IllegalArgumentException | IllegalStateException wrong) {
            throw refuse("the password does not open its key, so check 'ssl.key.password'");
        }
    }

    private List<Object> blocks() {
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                blocks.add(block);
            }
        } catch (IOException | RuntimeException damaged) {
            // The parser reports bad Base64 and bad DER with several unchecked exceptions.
            throw refuse("its PEM is damaged, cut short or of an unknown kind, so copy it again");
        }
        if (blocks.isEmpty()) {
            throw refuse("it is not PEM, so convert it if it is DER, PKCS#12 or a Java key store");
        }
        return blocks;
    }

    private static StartupException refuse(Path path, String reasonAndFix) {
        return new StartupException("Cannot use %s for TLS: %s.".formatted(path, reasonAndFix));
    }

    /** A class of its own, since the provider is slow to load and few keys need it. It is never registered. */
    private static final class Decryption {
        private static final Provider PROVIDER = new BouncyCastleProvider();

        static PrivateKeyInfo decrypt(Object block, char[] password) throws IOException, PKCSException {
            if (block instanceof PEMEncryptedKeyPair pair) {
                return pair.decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                .setProvider(PROVIDER)
                                .build(password))
                        .getPrivateKeyInfo();
            }
            return ((PKCS8EncryptedPrivateKeyInfo) block)
                    .decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                            .setProvider(PROVIDER)
                            .build(password));
        }
    }
}
