package io.tideline.broker.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The exchange is the example in RFC 7677. */
class ScramServerTest {
    private static final String CLIENT_NONCE = "rOprNGfwEbeRWgbNEkqO";
    private static final String SERVER_NONCE = "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String FIRST = "n,,n=user,r=" + CLIENT_NONCE;
    private static final String LAST =
            "c=biws,r=" + CLIENT_NONCE + SERVER_NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
    private static final byte[] SALT = Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ==");
    private static final ScramCredential PENCIL = ScramCredential.ofSaltedPassword(
            Scram.SHA_256, 4096, SALT, Scram.SHA_256.saltedPassword("pencil", SALT, 4096));

    private final CredentialLookup credentials =
            new CredentialLookup(user -> user.equals("user") ? List.of(PENCIL) : List.of(), "secret");

    @Test
    void bothSidesProveThatTheyKnowThePassword() {
        ScramServer server = server(SERVER_NONCE);

        assertThat(challengeOf(server, FIRST))
                .isEqualTo("r=" + CLIENT_NONCE + SERVER_NONCE + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");

        SaslStep.Success success = (SaslStep.Success) server.take(LAST.getBytes(UTF_8));
        assertThat(success.user()).isEqualTo("user");
        assertThat(success.token()).asString(UTF_8).isEqualTo("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
    }

    @Test
    void recordedExchangeCannotBeReplayed() {
        ScramServer server = server(ScramServer.newNonce());
        challengeOf(server, FIRST);

        assertThat(server.take(LAST.getBytes(UTF_8))).isInstanceOf(SaslStep.Failure.class);
    }

    @Test
    void noChangeToTheLastMessagePasses() {
        // But for the unused bits of the proof's last character.
        for (int at = 0; at < LAST.length() - 2; at++) {
            ScramServer server = server(SERVER_NONCE);
            challengeOf(server, FIRST);
            byte[] changed = LAST.getBytes(UTF_8);
            changed[at] ^= 1;

            assertThat(server.take(changed)).as("byte %d", at).isInstanceOf(SaslStep.Failure.class);
        }
    }

    @Test
    void unknownUserIsChallengedLikeAnyOtherAndAlwaysWithTheSameSalt() {
        String challenge = challengeOf(server(SERVER_NONCE), "n,,n=nobody,r=abc");

        assertThat(challenge)
                .matches("r=abc.*,s=[^,]{32,36},i=4096")
                .isEqualTo(challengeOf(server(SERVER_NONCE), "n,,n=nobody,r=abc"))
                .isNotEqualTo(challengeOf(server(SERVER_NONCE), "n,,n=another,r=abc"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "p=tls-unique,,n=user,r=abc", "n,a=admin,n=user,r=abc", "n,,m=must,n=user,r=abc", "n,,n=user"
            })
    void firstMessageThatAsksForWhatIsNotServedFails(String first) {
        assertThat(server(SERVER_NONCE).take(first.getBytes(UTF_8))).isInstanceOf(SaslStep.Failure.class);
    }

    @ParameterizedTest
    @CsvSource({
        "|user|pencil,true",
        "user|user|pencil,true",
        "admin|user|pencil,false",
        "|user|pen,false",
        "|user|,false",
        "|nobody|pencil,false",
        "user|pencil,false"
    })
    void plainChecksThePasswordAgainstTheSameCredential(String message, boolean passes) {
        assertThat(new PlainServer(credentials).take(message.replace('|', '\0').getBytes(UTF_8)))
                .isInstanceOf(passes ? SaslStep.Success.class : SaslStep.Failure.class);
    }

    private ScramServer server(String nonce) {
        return new ScramServer(Scram.SHA_256, credentials, nonce);
    }

    private static String challengeOf(ScramServer server, String first) {
        return new String(((SaslStep.Challenge) server.take(first.getBytes(UTF_8))).token(), UTF_8);
    }
}
