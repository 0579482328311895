package io.tideline.client.internal.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.Mechanism;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.scram.Scram;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScramClientExchangeTest {
    private static final Endpoint NODE = new Endpoint("127.0.0.1", 1);

    @Test
    void followsTheExampleOfRfc7677() {
        String nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
        ScramClientExchange exchange = new ScramClientExchange(Scram.SHA_256, "user", "rOprNGfwEbeRWgbNEkqO", NODE);
        assertThat(exchange.first()).isEqualTo("n,,n=user,r=rOprNGfwEbeRWgbNEkqO");

        ScramClientExchange.Challenge challenge = exchange.read("r=" + nonce + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096");

        assertThat(exchange.proof(
                        challenge, Scram.SHA_256.saltedPassword("pencil", challenge.salt, challenge.iterations)))
                .isEqualTo("c=biws,r=" + nonce + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
        exchange.verify("v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
        assertThatThrownBy(() -> exchange.verify("")).hasMessageContaining("has not proved");
    }

    @Test
    void commaAndEqualsSignInANameAreEscaped() {
        assertThat(new ScramClientExchange(Scram.SHA_512, "a=b,c", "n", NODE).first())
                .isEqualTo("n,,n=a=3Db=2Cc,r=n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            r=ours+,s=c2FsdA==,i=4095        | 4095 SCRAM iterations
            r=ours+,s=c2FsdA==,i=999999999   | 999999999 SCRAM iterations
            r=ours+,s=c2FsdA==,i=99999999999 | malformed
            r=other,s=c2FsdA==,i=4096        | not for this login
            r=ours,s=c2FsdA==,i=4096         | not for this login
            r=ours+,s=,i=4096                | malformed
            r=ours+,s=c,i=4096               | malformed
            m=x,r=ours+,s=c2FsdA==,i=4096    | malformed
            """)
    void badChallengeIsRefused(String challenge, String reason) {
        assertThatThrownBy(() -> new ScramClientExchange(Scram.SHA_256, "user", "ours", NODE).read(challenge))
                .isInstanceOf(RejectedConnectionException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void passwordIsSaltedAgainOnlyForAnotherSalt() {
        LoginCredentials credentials = new LoginCredentials(Mechanism.SCRAM_SHA_256, "user", "pencil");
        CompletableFuture<byte[]> salted = credentials.salted(Scram.SHA_256, new byte[] {1}, 2);

        assertThat(credentials.salted(Scram.SHA_256, new byte[] {1}, 2)).isSameAs(salted);
        assertThat(credentials.salted(Scram.SHA_256, new byte[] {2}, 2).join()).isNotEqualTo(salted.join());
    }
}
