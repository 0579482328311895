package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.durable.DurableFiles;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A voter that has lost its votes or its log gets a new seat, with no operator. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VoterSwapTest {
    private TestCluster cluster;

    private UUID oldDisk;

    @BeforeEach
    void foundAndStopVoterThree(@TempDir Path root) {

        cluster = new TestCluster(root, 3);
        cluster.start(1, 2, 3);
        cluster.node(3).create("orders", 1);
        oldDisk = cluster.node(3).folder.diskId();
        cluster.stop(cluster.node(3));
    }

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void wipedVoterVotesAgainUnderANewIdAndKeepsItThroughARestart() throws IOException {
        DurableFiles.deleteTree(cluster.folderOf(3));
        assertVotesAgain();

        UUID newDisk = cluster.node(3).folder.diskId();
        cluster.stopAll();
        cluster.start(2, 3);
        assertThat(cluster.node(3).folder.diskId()).isEqualTo(newDisk);
    }

    @Test
    void wipedVoterCannotMakeUpAMajority() throws IOException {
        DurableFiles.deleteTree(cluster.folderOf(3));
        cluster.stop(cluster.node(2));
        cluster.launch(3);

        assertThat(cluster.node(1)
                        .control
                        .createTopics(List.of(TopicSpec.of("audit", 1, 1)), false, Duration.ofSeconds(3))
                        .join())
                .hasOnlyElementsOfType(TopicOutcome.Refused.class);
        assertThat(cluster.folderOf(3).resolve("quorum")).doesNotExist();
    }

    @Test
    void voterWithADamagedLogIsReplacedAndKeepsItsReplicas() throws IOException {
        try (Stream<Path> files = Files.walk(cluster.folderOf(3))) {
            Path log = files.filter(file -> file.getFileName().toString().startsWith("log_"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(log);
            bytes[20] ^= 1;
            Files.write(log, bytes);
        }
        assertVotesAgain();

        assertThat(cluster.node(3).topic("orders").partitions().get(0).flags().lost())
                .isEmpty();
    }

    @Test
    void voterOnYesterdaysBackupIsReplaced() throws IOException {
        cluster.backUp(3);
        cluster.start(3);
        cluster.stop(cluster.node(3));
        cluster.restore(3);
        assertVotesAgain();

        assertThat(cluster.node(3).topic("orders").partitions().get(0).flags().lost())
                .containsExactly(3);
    }

    @Test
    void twoVotersOnBackupsAreReplacedOneAfterTheOther() throws IOException {
        cluster.backUp(3);
        cluster.start(3);
        cluster.stop(cluster.node(2));
        cluster.backUp(2);
        cluster.start(2);
        cluster.stopAll();
        cluster.restore(2);
        cluster.restore(3);

        // Node 1 has the longest log, and nobody else is there to be elected.
        cluster.launch(1);
        cluster.launch(3);
        cluster.controller();
        cluster.start(2);
        TestCluster.eventually().until(() -> cluster.nodes().stream().allMatch(node -> node.control.isSeated()));
        assertThat(cluster.node(3).folder.diskId()).isNotEqualTo(oldDisk);
    }

    private void assertVotesAgain() {
        cluster.start(3);
        TestCluster.eventually().until(() -> cluster.node(3).control.isSeated());
        assertThat(cluster.node(3).folder.diskId()).isNotEqualTo(oldDisk);

        cluster.stop(cluster.node(1));
        cluster.node(3).create("needs-its-vote", 1);
    }
}
