package io.tideline.protocol.scram;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** A SCRAM mechanism. As in Kafka, a password counts as its UTF-8 bytes, with no SASLprep. */
public enum Scram {
    SHA_256(1, 256),
    SHA_512(2, 512);

    public static final int MIN_ITERATIONS = 4_096;
    public static final int MAX_ITERATIONS = 16_384;

    private final byte code;
    private final int bits;

    Scram(int code, int bits) {
        this.code = (byte) code;
        this.bits = bits;
    }

    public static Optional<Scram> named(String mechanism) {
        return Stream.of(values())
                .filter(scram -> scram.mechanism().equals(mechanism))
                .findAny();
    }

    public static Optional<Scram> ofCode(int code) {
        return Stream.of(values()).filter(scram -> scram.code == code).findAny();
    }

    /** Its name in SASL. */
    public String mechanism() {
        return "SCRAM-SHA-" + bits;
    }

    /** Its number in Kafka's APIs for credentials. */
    public byte code() {
        return code;
    }

    public int keyBytes() {
        return bits / Byte.SIZE;
    }

    /** It takes milliseconds by design, so it is not for an event loop that serves others. */
    public byte[] saltedPassword(String password, byte[] salt, int iterations) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bits))
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw unavailable(e);
        }
    }

    public byte[] clientKey(byte[] saltedPassword) {
        return hmac(saltedPassword, "Client Key");
    }

    public byte[] serverKey(byte[] saltedPassword) {
        return hmac(saltedPassword, "Server Key");
    }

    /** Turns a client key into a proof, and a proof back into the client key. */
    public byte[] mask(byte[] keyOrProof, byte[] storedKey, String authMessage) {
        byte[] masked = hmac(storedKey, authMessage);
        for (int i = 0; i < masked.length; i++) {
            masked[i] ^= keyOrProof[i];
        }
        return masked;
    }

    public byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA" + bits);
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw unavailable(e);
        }
    }

    public byte[] hash(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-" + bits).digest(bytes);
        } catch (GeneralSecurityException e) {
            throw unavailable(e);
        }
    }

    private IllegalStateException unavailable(GeneralSecurityException cause) {
        return new IllegalStateException("This JVM cannot compute " + mechanism(), cause);
    }
}
