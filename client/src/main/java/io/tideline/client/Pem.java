package io.tideline.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** Certificates and keys as text. What is wrong with them is an {@link IllegalArgumentException} that quotes nothing. */
final class Pem {
    private final String text;
    private final String origin;

    /** Line breaks in the text do not matter. */
    Pem(String text, String origin) {
        this.text = text;
        this.origin = origin;
    }

    static Pem read(Path file) {
        try {
            return new Pem(Files.readString(file, ISO_8859_1), file.toString());
        } catch (IOException e) {
            throw cannotRead(file, e);
        }
    }

    static IllegalArgumentException cannotRead(Path file, IOException cause) {
        String reason = cause instanceof NoSuchFileException
                ? "there is no such file"
                : cause instanceof AccessDeniedException
                        ? "permission is denied"
                        : "the system says '" + cause.getMessage() + "'";
        return new IllegalArgumentException("Cannot read %s: %s.".formatted(file, reason), cause);
    }

    /** At least one. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (byte[] encoded : blocks("CERTIFICATE")) {
                certificates.add((X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(encoded)));
            }
        } catch (CertificateException e) {
            throw refuse("a certificate in it is damaged");
        }
        if (certificates.isEmpty()) {
            throw refuse("it holds no certificate in PEM, which begins with -----BEGIN CERTIFICATE-----");
        }
        return certificates;
    }

    PrivateKey key(String algorithm, @Nullable String password) {
        List<byte[]> plain = blocks("PRIVATE KEY");
        List<byte[]> encrypted = blocks("ENCRYPTED PRIVATE KEY");
        if (plain.isEmpty() && encrypted.isEmpty()) {
            throw refuse(
                    text.contains(" PRIVATE KEY-----")
                            ? "its key is not in PKCS #8, so convert it with 'openssl pkey -in OLD -out NEW'"
                            : "it holds no private key in PEM, which begins with -----BEGIN PRIVATE KEY-----");
        }
        try {
            return KeyFactory.getInstance(algorithm)
                    .generatePrivate(
                            plain.isEmpty()
                                    ? decrypt(encrypted.get(0), password)
                                    : new PKCS8EncodedKeySpec(plain.get(0)));
        } catch (GeneralSecurityException e) {
            throw refuse("it is not the %s key that the certificate needs".formatted(algorithm));
        }
    }

    IllegalArgumentException refuse(String reason) {
        return new IllegalArgumentException("Cannot use %s: %s.".formatted(origin, reason));
    }

    private PKCS8EncodedKeySpec decrypt(byte[] encoded, @Nullable String password) {
        if (password == null) {
            throw refuse("its key is encrypted, so give its password (ssl.key.password)");
        }
        try {
            EncryptedPrivateKeyInfo key = new EncryptedPrivateKeyInfo(encoded);
            // For PBES2, Java 17 names the cipher only in the parameters.
            String scheme = List.of("PBES2", "1.2.840.113549.1.5.13").contains(key.getAlgName())
                    ? key.getAlgParameters().toString()
                    : key.getAlgName();
            Cipher cipher = Cipher.getInstance(scheme);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(password.toCharArray())),
                    key.getAlgParameters());
            return key.getKeySpec(cipher);
        } catch (GeneralSecurityException | IOException e) {
            throw refuse("the password does not open its key, or Java lacks its cipher");
        }
    }

    private List<byte[]> blocks(String label) {
        try {
            return Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END " + label + "-----")
                    .matcher(text)
                    .results()
                    .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw refuse("it is damaged");
        }
    }
}
