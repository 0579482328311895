package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.message.SaslHandshakeResponse;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.util.Base64;
import java.util.List;

/** Makes a fake node take logins with SCRAM-SHA-256. Each connection has a thread there, and so its own transcript. */
final class FakeLogins {
    private static final Scram SCRAM = Scram.SHA_256;
    private static final ScramCredential PENCIL = ScramCredential.ofPassword(SCRAM, "pencil", Scram.MIN_ITERATIONS);

    volatile boolean refusing;
    volatile boolean forging;
    volatile long sessionMillis;

    private final ThreadLocal<String> transcript = new ThreadLocal<>();

    FakeLogins(FakeNode node) {
        node.on(
                Apis.SASL_HANDSHAKE,
                request -> new SaslHandshakeResponse(
                        (request.mechanism().equals(SCRAM.mechanism())
                                        ? ErrorCode.NONE
                                        : ErrorCode.UNSUPPORTED_SASL_MECHANISM)
                                .code(),
                        List.of(SCRAM.mechanism())));
        node.on(
                Apis.SASL_AUTHENTICATE,
                request -> answer(UTF_8.decode(request.authBytes().duplicate()).toString()));
    }

    private SaslAuthenticateResponse answer(String message) {
        if (message.startsWith("n,,")) {
            String challenge = "%s+node,s=%s,i=%s"
                    .formatted(message.substring(message.indexOf("r=")), base64(PENCIL.salt()), PENCIL.iterations());
            transcript.set(message.substring(3) + "," + challenge);
            return say(challenge);
        }
        String[] halves = message.split(",p=", 2);
        String signed = transcript.get() + "," + halves[0];
        if (refusing
                || !PENCIL.accepts(SCRAM.mask(Base64.getDecoder().decode(halves[1]), PENCIL.storedKey(), signed))) {
            return new SaslAuthenticateResponse(
                    ErrorCode.SASL_AUTHENTICATION_FAILED.code(), "Refused " + message, UTF_8.encode(""), 0);
        }
        return say("v=" + base64(SCRAM.hmac(forging ? PENCIL.storedKey() : PENCIL.serverKey(), signed)));
    }

    private SaslAuthenticateResponse say(String message) {
        return new SaslAuthenticateResponse((short) 0, null, UTF_8.encode(message), sessionMillis);
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
