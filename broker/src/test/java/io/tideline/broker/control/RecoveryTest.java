package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.bootstrap.QuorumRecovery;
import io.tideline.broker.folder.DataFolder;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Node 1 goes on alone from a quorum of three. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RecoveryTest {
    private TestCluster cluster;

    @BeforeEach
    void foundThreeVoters(@TempDir Path root) {
        cluster = new TestCluster(root, 3);
        cluster.start(1, 2, 3);
        cluster.node(1).create("orders", 1);
    }

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void recoveryThatWasCutShortIsFinishedAndEmptyNodesBecomeVotersAgain() throws IOException {
        assertThatThrownBy(() -> QuorumRecovery.open(cluster.folderOf(1), 1)).hasMessageContaining("in use");
        cluster.stopAll();
        DurableFiles.deleteTree(cluster.folderOf(2));
        DurableFiles.deleteTree(cluster.folderOf(3));
        Path kept = recover();
        // As it is after a crash between the decision and the first rename.
        try (DataFolder folder = DataFolder.openStopped(cluster.folderOf(1), 1)) {
            Path quorum = folder.path().resolve("quorum");
            Files.move(quorum, folder.path().resolve("quorum.recovered-" + folder.diskId()));
            Files.move(kept, quorum);
        }

        cluster.start(1, 2, 3);
        cluster.node(1).addVoter(2);
        cluster.node(1).addVoter(3);
        cluster.stopAll();
        cluster.start(2, 3);

        assertThat(kept).isDirectory();
        assertThat(cluster.node(2).topic("orders").partitions().get(0).flags().lost())
                .contains(2, 3);
    }

    @Test
    void oldVotersThatWentOnByThemselvesStopWhenTheyHearOfIt() {
        cluster.stop(cluster.node(1));
        List<TestNode> old = cluster.nodes();
        old.get(0).create("forgotten", 1);
        recover();

        cluster.launch(1);
        for (TestNode node : old) {
            assertThat(node.fatal.join()).hasMessageContaining("quorum has been rebuilt");
            cluster.stop(node);
        }
        cluster.start(2, 3);

        assertThat(cluster.controller().id).isEqualTo(1);
        assertThat(cluster.node(2).image().topics()).extracting(Topic::name).containsExactly("orders");
    }

    private Path recover() {
        try (QuorumRecovery recovery = QuorumRecovery.open(cluster.folderOf(1), 1)) {
            return recovery.perform();
        }
    }
}
