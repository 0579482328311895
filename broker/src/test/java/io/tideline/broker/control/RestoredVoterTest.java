package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The only voter goes back to a backup while another node is down, and then decides more than it had forgotten. */
class RestoredVoterTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nodeThatHasSeenWhatTheVoterHasForgottenNeverRuns(boolean aNewTopic) throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            cluster.foundAndGrow(2);
            cluster.node(1).create("orders", 2);
            long termOfBackup = cluster.node(1).image().history().point().termId();
            cluster.stop(cluster.node(1));
            cluster.backUp(1);
            cluster.start(1);
            if (aNewTopic) {
                cluster.node(1).create("forgotten", 2);
            }
            // The restart alone has changed the leaders.
            TestCluster.eventually().until(() -> cluster.node(2).folder.seen().termId() != termOfBackup);
            long forgottenVersion = cluster.node(1).image().version();
            cluster.stopAll();
            cluster.restore(1);
            cluster.start(1);
            for (int i = 0; cluster.node(1).image().version() < forgottenVersion + 5; i++) {
                cluster.node(1).create("later-" + i, 1);
            }

            for (int attempt = 0; attempt < 2; attempt++) {
                TestNode node = cluster.launch(2);

                assertThat(node.fatal)
                        .succeedsWithin(TestCluster.TIMEOUT)
                        .asString()
                        .contains("Node 2's data folder is newer than the cluster's metadata");
                cluster.stop(node);
            }
        }
    }
}
