package io.tideline.broker.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds a user's credential. It fakes one for an unknown user, so that a client cannot tell which users exist. */
public final class CredentialLookup {
    /** {@code isReal} is false for a fake credential, which no password matches. */
    record Found(String user, ScramCredential credential, boolean isReal) {
        SaslStep verdict(byte[] clientKey, byte[] token) {
            if (credential.accepts(clientKey) && isReal) {
                return new SaslStep.Success(token, user, credential);
            }
            return new SaslStep.Failure(
                    isReal
                            ? "the password of " + UserText.quote(user) + " is wrong"
                            : "there is no such user for this mechanism");
        }
    }

    private final Function<String, List<ScramCredential>> ofUser;
    private final byte[] secret;

    public CredentialLookup(Function<String, List<ScramCredential>> ofUser, String secret) {
        this.ofUser = ofUser;
        this.secret = secret.getBytes(UTF_8);
    }

    /** Takes some milliseconds, whether or not there is such a user. */
    public SaslStep check(String user, String password) {
        Found found = find(user, Scram.SHA_256, Scram.SHA_512);
        ScramCredential credential = found.credential();
        Scram scram = credential.scram();
        return found.verdict(
                scram.clientKey(scram.saltedPassword(password, credential.salt(), credential.iterations())),
                new byte[0]);
    }

    /** Finds the credential for the first of the mechanisms that the user has one for. */
    Found find(String user, Scram... mechanisms) {
        List<ScramCredential> all = ofUser.apply(user);
        Scram first = mechanisms[0];
        byte[] salt = ScramCredential.saltFrom(first.hmac(secret, user));
        return Stream.of(mechanisms)
                .flatMap(scram -> all.stream().filter(credential -> credential.scram() == scram))
                .findFirst()
                .map(credential -> new Found(user, credential, true))
                .orElseGet(() -> new Found(
                        user,
                        new ScramCredential(
                                first,
                                Scram.MIN_ITERATIONS,
                                salt,
                                new byte[first.keyBytes()],
                                new byte[first.keyBytes()]),
                        false));
    }
}
