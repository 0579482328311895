package io.tideline.client.internal.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tideline.certificates.CertificateAndKey;
import io.tideline.certificates.CertificateAndKey.KeyMatch;
import io.tideline.certificates.PemException;
import io.tideline.certificates.PemFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * PEM that the client was given, as a file or as a value. {@link PemFile} parses it, and nothing else in the client
 * loads Bouncy Castle. What is wrong with it is an {@link IllegalArgumentException} that quotes none of it.
 */
public final class PemSource {
    private final PemFile content;

    /** Line breaks in the text do not matter. */
    public PemSource(String text, String origin) {
        this.content = new PemFile(origin, text);
    }

    public static PemSource read(Path file) {
        try {
            return new PemSource(Files.readString(file, ISO_8859_1), file.toString());
        } catch (IOException e) {
            throw cannotRead(file, e);
        }
    }

    public static IllegalArgumentException cannotRead(Path file, IOException cause) {
        String reason = cause instanceof NoSuchFileException
                ? "there is no such file"
                : cause instanceof AccessDeniedException
                        ? "permission is denied"
                        : "the system says '" + cause.getMessage() + "'";
        return new IllegalArgumentException("Cannot read %s: %s.".formatted(file, reason), cause);
    }

    /** At least one. */
    public List<X509Certificate> certificates() {
        try {
            return content.select("CERTIFICATE"::equals).certificates();
        } catch (PemException e) {
            throw refuse(
                    e.problem() == PemException.Problem.DAMAGED
                            ? "a certificate in it is damaged"
                            : "it holds no certificate in PEM, which begins with -----BEGIN CERTIFICATE-----");
        }
    }

    /** Reads the key of this chain. Whether the certificates have expired is left to the node. */
    CertificateAndKey keyFor(List<X509Certificate> chain, @Nullable String password) {
        String algorithm = chain.get(0).getPublicKey().getAlgorithm();
        String wrongKind = "it is not the %s key that the certificate needs".formatted(algorithm);
        CertificateAndKey pair;
        try {
            pair = new CertificateAndKey(
                    chain,
                    content.select(label -> label.endsWith("PRIVATE KEY")).privateKey(password));
        } catch (PemException e) {
            throw refuse(
                    switch (e.problem()) {
                        case NOT_PEM, NO_KEY ->
                            "it holds no private key in PEM, which begins with -----BEGIN PRIVATE KEY-----";
                        case PASSWORD_NEEDED -> "its key is encrypted, so give its password (ssl.key.password)";
                        case WRONG_PASSWORD -> "the password does not open its key, or Java lacks its cipher";
                        case UNSUPPORTED_KEY -> wrongKind;
                        default -> "its key is damaged, or is not in PKCS #8, PKCS #1 or SEC 1";
                    });
        }
        if (!pair.key().getAlgorithm().equals(algorithm)) {
            throw refuse(wrongKind);
        }
        // For a key with no known signature algorithm, the handshake will tell.
        if (pair.signatureAlgorithm() != null && pair.keyMatch() != KeyMatch.MATCHES) {
            throw refuse("it is not the key of the certificate of " + ClientTrustManager.subjectOf(chain.get(0)));
        }
        return pair;
    }

    private IllegalArgumentException refuse(String reason) {
        return new IllegalArgumentException("Cannot use %s: %s.".formatted(content.origin(), reason));
    }
}
