package io.tideline.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.tideline.broker.config.HttpConfig;
import io.tideline.broker.listener.Users;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LoginsTest {
    private static final ScramCredential CREDENTIAL =
            ScramCredential.ofPassword(Scram.SHA_256, "secret", Scram.MIN_ITERATIONS);

    private Instant now = Instant.parse("2030-01-31T09:00:00Z");

    private final Logins logins =
            new Logins(new HttpConfig(new Endpoint("127.0.0.1", 9392), null, true, Set.of()), new OneUser(), () -> now);

    @Test
    void aSessionEndsAfterTwelveHoursHoweverBusyItIs() {
        String cookie = logins.logIn("ann", "secret", requestWith("Origin", "http://localhost"))
                .orElseThrow()
                .cookie();
        WebRequest visit = requestWith("Cookie", cookie.split(";", 2)[0]);

        now = now.plus(Duration.ofHours(12)).minusSeconds(1);
        assertThat(logins.ofBrowser(visit)).isPresent();
        now = now.plusSeconds(1);
        assertThat(logins.ofBrowser(visit)).isEmpty();
    }

    @Test
    void theCookieOfAPageThatCameByHttpsNeverGoesOutInTheClear() {
        assertThat(logins.logIn("ann", "secret", requestWith("Origin", "https://proxy.test"))
                        .orElseThrow()
                        .cookie())
                .contains("Secure");
        assertThat(logins.logIn("ann", "secret", requestWith("Origin", "http://localhost"))
                        .orElseThrow()
                        .cookie())
                .doesNotContain("Secure");
    }

    private static WebRequest requestWith(String header, String value) {
        return new WebRequest(
                HttpMethod.POST,
                "/",
                "/",
                Map.of(),
                new DefaultHttpHeaders().set(header, value),
                "127.0.0.1",
                "127.0.0.1");
    }

    private static final class OneUser implements Users {
        @Override
        public long version() {
            return 0;
        }

        @Override
        public String clusterSecret() {
            return "cluster";
        }

        @Override
        public List<ScramCredential> credentials(String user) {
            return user.equals("ann") ? List.of(CREDENTIAL) : List.of();
        }

        @Override
        public Map<String, Double> quotas(QuotaEntity entity) {
            return Map.of();
        }
    }
}
