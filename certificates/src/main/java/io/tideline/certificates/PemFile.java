package io.tideline.certificates;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.certificates.PemException.Problem;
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
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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

/**
 * The content of a PEM file at one moment. Whatever is wrong with it is a {@link PemException}.
 *
 * @param origin what messages call it, usually its path
 */
public record PemFile(String origin, String text) {
    private static final int MAX_BYTES = 4 << 20;

    /** The label, and then all up to the next five dashes, which leaves in the headers of an encrypted key. */
    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN ([A-Z0-9 ]++)-----([^-]*+(?:-(?!----)[^-]*+)*+)-----END \\1-----");

    private static final Pattern NOT_BASE64 = Pattern.compile("[^A-Za-z0-9+/=]");

    public static PemFile read(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw unreadable(path, "it is too large to be PEM, so check the path");
            }
            return new PemFile(path.toString(), new String(bytes, UTF_8).replace("\uFEFF", ""));
        } catch (NoSuchFileException missing) {
            throw unreadable(path, "there is no such file, so check the path");
        } catch (AccessDeniedException denied) {
            throw unreadable(path, "this user may not read it, so change its owner or mode");
        } catch (IOException cause) {
            throw unreadable(path, "it cannot be read (%s), so check the path".formatted(cause.getMessage()));
        }
    }

    /**
     * Only the whole blocks whose label passes the test, with their line breaks put right. A value in a properties file
     * may have lost those, and a bundle may hold blocks that the parser does not know.
     */
    public PemFile select(Predicate<String> label) {
        return new PemFile(
                origin,
                BLOCK.matcher(text)
                        .results()
                        .filter(block -> label.test(block.group(1)))
                        .map(block -> "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                                .formatted(block.group(1), tidy(block.group(2))))
                        .collect(Collectors.joining()));
    }

    /** In the file's order, and at least one. */
    public List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object block : blocks()) {
            if (block instanceof X509CertificateHolder certificate) {
                try {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
                } catch (CertificateException cause) {
                    throw refuse(
                            Problem.DAMAGED,
                            "a certificate in it is malformed (%s), so replace it".formatted(cause.getMessage()));
                }
            }
        }
        if (certificates.isEmpty()) {
            throw refuse(
                    Problem.NO_CERTIFICATE, "it holds no certificate, so name a file with a 'BEGIN CERTIFICATE' line");
        }
        return List.copyOf(certificates);
    }

    /** The first in the file: PKCS #8, PKCS #1 or SEC 1, encrypted or not. */
    public PrivateKey privateKey(@Nullable String password) {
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
        throw refuse(Problem.NO_KEY, "it holds no private key, so name a file with a 'BEGIN PRIVATE KEY' line");
    }

    PemException refuseKindOfKey() {
        return refuse(
                Problem.UNSUPPORTED_KEY, "its key is of a kind that is not supported, so use RSA, ECDSA or Ed25519");
    }

    /** For a file that is well formed, but does not suit its caller. */
    public PemException refuse(String reasonAndFix) {
        return refuse(Problem.UNSUITABLE, reasonAndFix);
    }

    @Override
    public String toString() {
        return origin;
    }

    private static String tidy(String body) {
        boolean hasHeaders = body.contains("DEK-Info:");
        return hasHeaders ? body.strip() : NOT_BASE64.matcher(body).replaceAll("");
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
            throw refuse(Problem.PASSWORD_NEEDED, "its key is encrypted, so set 'ssl.key.password'");
        }
        try {
            return Decryption.decrypt(block, password.toCharArray());
        } catch (IOException | PKCSException | IllegalArgumentException | IllegalStateException wrong) {
            throw refuse(Problem.WRONG_PASSWORD, "the password does not open its key, so check 'ssl.key.password'");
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
            throw refuse(Problem.DAMAGED, "its PEM is damaged, cut short or of an unknown kind, so copy it again");
        }
        if (blocks.isEmpty()) {
            throw refuse(Problem.NOT_PEM, "it is not PEM, so convert it if it is DER, PKCS#12 or a Java key store");
        }
        return blocks;
    }

    private PemException refuse(Problem problem, String reasonAndFix) {
        return new PemException(origin, problem, reasonAndFix);
    }

    private static PemException unreadable(Path path, String reasonAndFix) {
        return new PemException(path.toString(), Problem.UNREADABLE, reasonAndFix);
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
