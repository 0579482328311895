package io.tideline.integration.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.RefusedException;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import io.tideline.history.Entry;
import io.tideline.integration.fixture.Slow;
import io.tideline.testkit.SecurityProtocol;
import io.tideline.testkit.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tideline's own client with the files that the test kit writes. */
@Slow
class KitClientFileIT {
    @ParameterizedTest
    @EnumSource
    void clientConnectsAsTheFilesUser(SecurityProtocol protocol) {
        String[] users = protocol == SecurityProtocol.PLAINTEXT ? new String[0] : new String[] {"billing@shop"};
        try (TestCluster cluster =
                TestCluster.builder().nodes(1).security(protocol).users(users).start()) {
            cluster.createTopic("orders", 1);

            send(cluster.clientFile(), "allowed");
            for (String user : users) {
                assertThatThrownBy(() -> send(cluster.clientFile(user), "refused"))
                        .rootCause()
                        .isInstanceOfSatisfying(
                                RefusedException.class,
                                refusal ->
                                        assertThat(refusal.isForLackOfRights()).isTrue());
            }

            assertThat(cluster.contents("orders")).extracting(Entry::value).containsExactly("allowed");
        }
    }

    private static void send(Path clientFile, String value) {
        try (Tideline tideline = Tideline.builder(clientFile).connect()) {
            tideline.producer(Serializer.string(), Serializer.string())
                    .build()
                    .send("orders", value)
                    .join();
        }
    }
}
