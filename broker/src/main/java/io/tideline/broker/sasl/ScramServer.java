package io.tideline.broker.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** RFC 5802, without channel binding, which Kafka's clients lack. */
final class ScramServer implements SaslServer {
    private static final Pattern FIRST = Pattern.compile(
            "(?<header>[ny],(?:a=(?<other>[^,]+))?,)(?<bare>n=(?<user>[^,]+),r=(?<nonce>[!-+\\--~]+)(?:,.*)?)");
    private static final Pattern LAST =
            Pattern.compile("(?<signed>c=(?<header>[^,]+),r=(?<nonce>[^,]+)(?:,.*)?),p=(?<proof>[A-Za-z0-9+/]+={0,2})");
    private static final SaslStep MALFORMED = new SaslStep.Failure("its message is malformed");
    private static final Base64.Encoder BASE64 = Base64.getEncoder();

    private record Opening(CredentialLookup.Found found, String header, String clientNonce, String transcript) {}

    private final Scram scram;
    private final CredentialLookup credentials;
    private final String ownNonce;
    private @Nullable Opening opening;

    ScramServer(Scram scram, CredentialLookup credentials, String ownNonce) {
        this.scram = scram;
        this.credentials = credentials;
        this.ownNonce = ownNonce;
    }

    static String newNonce() {
        return BASE64.encodeToString(ScramCredential.newSalt());
    }

    @Override
    public SaslStep take(byte[] token) {
        String message = new String(token, UTF_8);
        return opening == null ? open(FIRST.matcher(message)) : conclude(LAST.matcher(message), opening);
    }

    private SaslStep open(Matcher first) {
        if (!first.matches()) {
            return MALFORMED;
        }
        if (first.group("other") != null && !first.group("other").equals(first.group("user"))) {
            return new SaslStep.Failure("it asks to act as another user");
        }
        CredentialLookup.Found found =
                credentials.find(first.group("user").replace("=2C", ",").replace("=3D", "="), scram);
        String challenge = "r=%s%s,s=%s,i=%s"
                .formatted(
                        first.group("nonce"),
                        ownNonce,
                        BASE64.encodeToString(found.credential().salt()),
                        found.credential().iterations());
        opening = new Opening(
                found,
                BASE64.encodeToString(first.group("header").getBytes(UTF_8)),
                first.group("nonce"),
                first.group("bare") + "," + challenge);
        return new SaslStep.Challenge(challenge.getBytes(UTF_8));
    }

    private SaslStep conclude(Matcher last, Opening opened) {
        String nonce = opened.clientNonce() + ownNonce;
        // librdkafka before 2.6.1 puts its own nonce in front once more.
        if (!last.matches()
                || !last.group("header").equals(opened.header())
                || !List.of(nonce, opened.clientNonce() + nonce).contains(last.group("nonce"))) {
            return MALFORMED;
        }
        byte[] proof;
        try {
            proof = Base64.getDecoder().decode(last.group("proof"));
        } catch (IllegalArgumentException notBase64) {
            return MALFORMED;
        }
        if (proof.length != scram.keyBytes()) {
            return MALFORMED;
        }
        ScramCredential credential = opened.found().credential();
        String transcript = opened.transcript() + "," + last.group("signed");
        String signature = "v=" + BASE64.encodeToString(scram.hmac(credential.serverKey(), transcript));
        return opened.found().verdict(scram.mask(proof, credential.storedKey(), transcript), signature.getBytes(UTF_8));
    }
}
