package io.tideline.protocol.scram;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** What a node stores in place of a password. It is not enough to log in with, but allows offline guessing. */
public final class ScramCredential {
    private static final int SALT_BITS = 130;
    private static final int FIELDS = 5;

    private final Scram scram;
    private final int iterations;
    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    /** Throws {@link IllegalArgumentException} for parts that do not suit the mechanism. */
    public ScramCredential(Scram scram, int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
        if (iterations < Scram.MIN_ITERATIONS
                || iterations > Scram.MAX_ITERATIONS
                || salt.length == 0
                || storedKey.length != scram.keyBytes()
                || serverKey.length != scram.keyBytes()) {
            throw new IllegalArgumentException("it needs a salt, keys of %d bytes, and %d to %d iterations"
                    .formatted(scram.keyBytes(), Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS));
        }
        this.scram = scram;
        this.iterations = iterations;
        this.salt = salt.clone();
        this.storedKey = storedKey.clone();
        this.serverKey = serverKey.clone();
    }

    public static byte[] newSalt() {
        byte[] noise = new byte[SALT_BITS / Byte.SIZE + 1];
        new SecureRandom().nextBytes(noise);
        return saltFrom(noise);
    }

    /** Letters and digits, as Kafka's tools make them, so that a salt does not show where its user came from. */
    public static byte[] saltFrom(byte[] noise) {
        return new BigInteger(1, noise)
                .mod(BigInteger.ONE.shiftLeft(SALT_BITS))
                .toString(Character.MAX_RADIX)
                .getBytes(UTF_8);
    }

    public static ScramCredential ofPassword(Scram scram, String password, int iterations) {
        byte[] salt = newSalt();
        return ofSaltedPassword(scram, iterations, salt, scram.saltedPassword(password, salt, iterations));
    }

    public static ScramCredential ofSaltedPassword(Scram scram, int iterations, byte[] salt, byte[] saltedPassword) {
        return new ScramCredential(
                scram, iterations, salt, scram.hash(scram.clientKey(saltedPassword)), scram.serverKey(saltedPassword));
    }

    /** Reads what {@link #toText} writes, or throws {@link IllegalArgumentException}. */
    public static ScramCredential parse(String text) {
        String[] fields = text.split(":", -1);
        Scram scram = Scram.named(fields[0])
                .filter(any -> fields.length == FIELDS)
                .orElseThrow(() -> new IllegalArgumentException("it is not a SCRAM credential"));
        Base64.Decoder base64 = Base64.getDecoder();
        return new ScramCredential(
                scram,
                Integer.parseInt(fields[1]),
                base64.decode(fields[2]),
                base64.decode(fields[3]),
                base64.decode(fields[4]));
    }

    /** For a node's file, and never for a log. */
    public String toText() {
        Base64.Encoder base64 = Base64.getEncoder();
        return String.join(
                ":",
                scram.mechanism(),
                Integer.toString(iterations),
                base64.encodeToString(salt),
                base64.encodeToString(storedKey),
                base64.encodeToString(serverKey));
    }

    public Scram scram() {
        return scram;
    }

    public int iterations() {
        return iterations;
    }

    public byte[] salt() {
        return salt.clone();
    }

    public byte[] storedKey() {
        return storedKey.clone();
    }

    public byte[] serverKey() {
        return serverKey.clone();
    }

    /** Checks a client key, in constant time. */
    public boolean accepts(byte[] clientKey) {
        return MessageDigest.isEqual(scram.hash(clientKey), storedKey);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ScramCredential that
                && scram == that.scram
                && Arrays.equals(storedKey, that.storedKey)
                && iterations == that.iterations
                && Arrays.equals(salt, that.salt)
                && Arrays.equals(serverKey, that.serverKey);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(salt);
    }

    @Override
    public String toString() {
        return scram.mechanism() + " with " + iterations + " iterations";
    }
}
