package io.tideline.client.internal.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.scram.Scram;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The client's half of one SCRAM login, as in RFC 5802. Its methods are called once each, in order. */
final class ScramClientExchange {
    /** What the node's first message asks for. */
    static final class Challenge {
        final byte[] salt;
        final int iterations;
        private final String text;
        private final String nonce;

        private Challenge(String text, String nonce, byte[] salt, int iterations) {
            this.text = text;
            this.nonce = nonce;
            this.salt = salt;
            this.iterations = iterations;
        }
    }

    private static final String NO_CHANNEL_BINDING = "n,,";
    private static final String BASE64 = "(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?";
    private static final Pattern CHALLENGE = Pattern.compile("r=([^,]+),s=(?!,)(" + BASE64 + "),i=([0-9]{1,9})(,.*)?");
    private static final int NONCE_BYTES = 24;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Scram scram;
    private final Endpoint address;
    private final String nonce;
    private final String opening;
    private String expectedSignature = "";

    ScramClientExchange(Scram scram, String user, String nonce, Endpoint address) {
        this.scram = scram;
        this.address = address;
        this.nonce = nonce;
        this.opening = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
    }

    static String newNonce() {
        byte[] bytes = new byte[NONCE_BYTES];
        RANDOM.nextBytes(bytes);
        return base64(bytes);
    }

    String first() {
        return NO_CHANNEL_BINDING + opening;
    }

    Challenge read(String message) {
        Matcher parts = CHALLENGE.matcher(message);
        if (!parts.matches()
                || !parts.group(1).startsWith(nonce)
                || parts.group(1).equals(nonce)) {
            throw impostor("its SCRAM challenge is malformed, or is not for this login");
        }
        int iterations = Integer.parseInt(parts.group(3));
        // Too few would make the proof cheap to guess the password from, and too many would keep a core busy.
        if (iterations < Scram.MIN_ITERATIONS || iterations > Scram.MAX_ITERATIONS) {
            throw new RejectedConnectionException(
                    address,
                    "it asks for %s SCRAM iterations, and this client takes %s to %s"
                            .formatted(iterations, Scram.MIN_ITERATIONS, Scram.MAX_ITERATIONS),
                    "Set the user's password again.");
        }
        return new Challenge(message, parts.group(1), Base64.getDecoder().decode(parts.group(2)), iterations);
    }

    String proof(Challenge challenge, byte[] saltedPassword) {
        String unproven = "c=" + base64(NO_CHANNEL_BINDING.getBytes(UTF_8)) + ",r=" + challenge.nonce;
        String transcript = String.join(",", opening, challenge.text, unproven);
        byte[] clientKey = scram.clientKey(saltedPassword);
        expectedSignature = "v=" + base64(scram.hmac(scram.serverKey(saltedPassword), transcript));
        return unproven + ",p=" + base64(scram.mask(clientKey, scram.hash(clientKey), transcript));
    }

    void verify(String message) {
        if (!MessageDigest.isEqual(message.split(",", 2)[0].getBytes(UTF_8), expectedSignature.getBytes(UTF_8))) {
            throw impostor("it has not proved that it knows this user's password");
        }
    }

    private RejectedConnectionException impostor(String reason) {
        return new RejectedConnectionException(address, reason, "Check that the address is the cluster's.");
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
