package io.tideline.broker.tls;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A certificate, any intermediates after it, and its key. */
record CertificateAndKey(List<X509Certificate> chain, PrivateKey key) {
    private static final byte SAMPLE = 1;

    /** Refuses one with which no handshake could succeed now. */
    static CertificateAndKey of(PemFile certificateFile, PemFile keyFile, @Nullable String password, Instant now) {
        CertificateAndKey identity =
                new CertificateAndKey(certificateFile.certificates(), keyFile.privateKey(password));
        if (!identity.keyMatches(keyFile)) {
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

    X509Certificate certificate() {
        return chain.get(0);
    }

    X509Certificate[] chainArray() {
        return chain.toArray(X509Certificate[]::new);
    }

    /** The name of a signature algorithm that the key can do, or null if TLS has none. */
    @Nullable
    String signatureAlgorithm() {
        return switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            case "EdDSA" -> "Ed25519";
            default -> null;
        };
    }

    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName();
    }

    private boolean keyMatches(PemFile keyFile) {
        String algorithm = signatureAlgorithm();
        if (algorithm == null) {
            throw keyFile.refuseKindOfKey();
        }
        Signature signature;
        byte[] signed;
        try {
            signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(SAMPLE);
            signed = signature.sign();
        } catch (GeneralSecurityException unsupported) {
            throw keyFile.refuseKindOfKey();
        }
        try {
            signature.initVerify(certificate().getPublicKey());
            signature.update(SAMPLE);
            return signature.verify(signed);
        } catch (GeneralSecurityException ofAnotherKind) {
            return false;
        }
    }
}
