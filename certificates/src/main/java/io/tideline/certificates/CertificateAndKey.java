package io.tideline.certificates;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.EdECKey;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A certificate, any intermediates after it, and its key. */
public record CertificateAndKey(List<X509Certificate> chain, PrivateKey key) {
    /** Whether the key belongs to the first certificate. */
    public enum KeyMatch {
        MATCHES,
        DIFFERS,
        /** The key is of a kind with which no test signature can be made. */
        UNKNOWN
    }

    private static final byte SAMPLE = 1;

    /** Throws a {@link PemException} unless a node could complete a handshake with them at {@code now}. */
    public static CertificateAndKey of(
            PemFile certificateFile, PemFile keyFile, @Nullable String password, Instant now) {
        CertificateAndKey identity =
                new CertificateAndKey(certificateFile.certificates(), keyFile.privateKey(password));
        KeyMatch match = identity.keyMatch();
        if (match == KeyMatch.UNKNOWN || "Ed448".equals(identity.signatureAlgorithm())) {
            throw keyFile.refuseKindOfKey();
        }
        if (match == KeyMatch.DIFFERS) {
            throw keyFile.refuse(
                    "its key does not match the first certificate in %s, so use the pair that was issued together"
                            .formatted(certificateFile));
        }
        Instant from = identity.certificate().getNotBefore().toInstant();
        Instant until = identity.certificate().getNotAfter().toInstant();
        if (now.isAfter(until)) {
            throw certificateFile.refuse("its certificate expired at %s, so renew it".formatted(until));
        }
        if (now.isBefore(from)) {
            throw certificateFile.refuse(
                    "its certificate is not valid before %s, so check this machine's clock".formatted(from));
        }
        return identity;
    }

    public X509Certificate certificate() {
        return chain.get(0);
    }

    public X509Certificate[] chainArray() {
        return chain.toArray(X509Certificate[]::new);
    }

    /** The name of a signature algorithm that the key can do, or null if TLS has none. */
    public @Nullable String signatureAlgorithm() {
        return switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            case "EdDSA" -> key instanceof EdECKey edwards ? edwards.getParams().getName() : "Ed25519";
            default -> null;
        };
    }

    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }

    /** Signs with the key, and verifies with the certificate. */
    public KeyMatch keyMatch() {
        String algorithm = signatureAlgorithm();
        if (algorithm == null) {
            return KeyMatch.UNKNOWN;
        }
        Signature signature;
        byte[] signed;
        try {
            signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(SAMPLE);
            signed = signature.sign();
        } catch (GeneralSecurityException unsupported) {
            return KeyMatch.UNKNOWN;
        }
        try {
            signature.initVerify(certificate().getPublicKey());
            signature.update(SAMPLE);
            return signature.verify(signed) ? KeyMatch.MATCHES : KeyMatch.DIFFERS;
        } catch (GeneralSecurityException ofAnotherKind) {
            return KeyMatch.DIFFERS;
        }
    }
}
