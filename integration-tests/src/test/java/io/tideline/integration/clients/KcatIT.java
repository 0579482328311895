package io.tideline.integration.clients;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.Batches.recordsOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.history.TopicReader;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** kcat is built on librdkafka, which shares no code with Kafka's Java client and picks its features by version. */
@Slow
@ExtendWith(WorkspaceExtension.class)
class KcatIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3));

    /** kcat sends no record for an empty line. */
    private static final List<String> LINES =
            RealFile.lines().stream().filter(line -> !line.isEmpty()).toList();

    private Cluster cluster;
    private Workspace workspace;

    @BeforeEach
    void requireKcat(Cluster cluster, Workspace workspace) {
        Prerequisites.requireProgram("kcat");
        this.cluster = cluster;
        this.workspace = workspace;
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void fileThatKcatWritesIsReadByKcatAndByJava(String codec) {
        String topic = RawPartition.create(cluster).topic();

        writeFile(topic, "-z", codec);

        assertThat(kcat("-C", "-e", "-t", topic)).isEqualTo(LINES);
        assertThat(TopicReader.lines(cluster.bootstrapServers(), topic)).isEqualTo(LINES);
    }

    /** librdkafka silently sends plain batches if it dislikes our version ranges. For lz4 it wants FindCoordinator. */
    @ParameterizedTest
    @EnumSource(names = {"GZIP", "SNAPPY", "ZSTD"})
    void kcatReallyCompresses(CompressionType codec) {
        RawPartition partition = RawPartition.create(cluster);

        writeFile(partition.topic(), "-z", codec.name);

        assertThat(recordsOf(partition.fetch(0)).batches()).anyMatch(batch -> batch.compressionType() == codec);
    }

    @Test
    void idempotentKcatWritesToATopicThatDoesNotExistYet() {
        String topic = Names.fresh("unannounced");

        writeFile(topic, "-X", "enable.idempotence=true");

        assertThat(kcat("-C", "-e", "-t", topic)).isEqualTo(LINES);
    }

    @Test
    void kcatCommitsATransactionAndSkipsAnAbortedOne() {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction abandoned = RawTransaction.start(cluster, false);
        abandoned.append(partition, 0, "k", "abandoned");

        writeFile(partition.topic(), "-X", "transactional.id=" + abandoned.id());

        waitFor("the marker")
                .untilAsserted(() ->
                        assertThat(kcat("-C", "-e", "-t", partition.topic())).isEqualTo(LINES));
        assertThat(recordsOf(partition.fetch(2)).batches()).allMatch(batch -> batch.isTransactional());
    }

    @Test
    void kcatReadsTheLastLines() {
        String topic = RawPartition.create(cluster).topic();
        writeFile(topic);

        assertThat(kcat("-C", "-e", "-t", topic, "-o", "-3")).isEqualTo(LINES.subList(LINES.size() - 3, LINES.size()));
    }

    @Test
    void kcatListsNodesAndTopics() {
        RawPartition partition = RawPartition.create(cluster);

        assertThat(String.join("\n", kcat("-L")))
                .contains("3 brokers", "broker 2 at " + cluster.node(2).address())
                .contains("topic \"" + partition.topic() + "\" with 1 partitions");
    }

    private void writeFile(String topic, String... options) {
        kcat(Stream.concat(Stream.of(options), Stream.of("-P", "-t", topic, "-l", RealFile.PATH.toString()))
                .toArray(String[]::new));
    }

    private List<String> kcat(String... arguments) {
        List<String> command = new ArrayList<>(List.of("kcat", "-q", "-b", cluster.bootstrapServers()));
        command.addAll(List.of(arguments));
        ChildProcess kcat = workspace.start("kcat", command);
        kcat.awaitSuccess(Wait.LIMIT);
        return kcat.output();
    }
}
