package io.tideline.integration.clients.cleaning;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.ConsumerModel;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.FetchAnswer;
import io.tideline.integration.fixture.OtherClient;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every client must get past what compaction has removed. */
@ExtendWith(WorkspaceExtension.class)
class GapsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final String NEVER_GONE = "Kafka never cleans the segment that holds the last batch";

    /** Has lost its first batch, whole batches in the middle, and both ends of a batch. */
    private static CompactedLog gappy;

    /** On Tideline, has lost the tombstone that was its last batch. */
    private static CompactedLog tailless;

    /** The same, for a test that writes to it. */
    private static CompactedLog resumed;

    /** Has lost every record of its first segment. */
    private static CompactedLog headless;

    /** Has the emptied batches of two producers in a row, at its start and again between its records. */
    private static CompactedLog emptied;

    @BeforeAll
    static void compact(Cluster cluster) {
        tailless = CompactedLog.create(cluster, "delete.retention.ms", "100");
        tailless.append("a=kept", "b=deleted");
        tailless.append("b");
        resumed = CompactedLog.create(cluster, "delete.retention.ms", "100");
        resumed.append("a=kept", "b=deleted");
        resumed.append("b");
        gappy = CompactedLog.create(cluster);
        gappy.append("a=old");
        gappy.append("a=old", "b=first", "c=old");
        gappy.append("c=old");
        gappy.append("a=old");
        gappy.append("c=second", "a=third");

        emptied = CompactedLog.create(cluster);
        emptied.appendAs(1, "a=old");
        emptied.appendAs(2, "a=old");
        emptied.append("a=first");
        emptied.appendAs(3, "b=old");
        emptied.appendAs(4, "b=old");
        emptied.append("b=second");

        headless = CompactedLog.create(cluster);
        headless.append("a=old", "a=old");

        headless.awaitOffsets(1L);
        long next = headless.partition().endOffset();
        headless.append("a=new");
        headless.awaitOffsets(next);
        gappy.awaitOffsets(2L, 6L, 7L);
        tailless.awaitOffsets(0L);
        resumed.awaitOffsets(0L);
        emptied.awaitOffsets(2L, 5L);
    }

    @Test
    @TidelineOnly("Kafka sends the emptied batches, and kafka-go panics")
    void emptyBatchThatAnotherFollowsIsLeftOut() {
        assertThat(emptied.batches()).map(RecordBatch::baseOffset).containsExactly(2L, 5L);
        assertThat(ConsumerModel.KAFKA_GO
                        .read(0, offset -> FetchAnswer.of(emptied.partition().fetch(offset)))
                        .values())
                .containsExactly("first", "second");
    }

    @Test
    void javaReaderCrossesTheGaps(Cluster cluster) {
        assertThat(gappy.read(cluster)).map(ConsumerRecord::value).containsExactly("first", "second", "third");
    }

    @ParameterizedTest
    @EnumSource
    void otherClientCrossesTheGaps(OtherClient client, Cluster cluster, Workspace workspace) {
        assertThat(client.readInGroup(cluster, workspace, RawGroup.fresh(cluster), gappy.topic()))
                .filteredOn(value -> !value.equals(CompactedLog.FILLER))
                .containsExactly("first", "second", "third");
    }

    @ParameterizedTest
    @EnumSource
    void otherClientResumesInsideAGap(OtherClient client, Cluster cluster, Workspace workspace) {
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(gappy.topic(), 3)).isEqualTo(Errors.NONE);

        assertThat(client.readInGroup(cluster, workspace, group, gappy.topic()))
                .filteredOn(value -> !value.equals(CompactedLog.FILLER))
                .containsExactly("second", "third");
    }

    @ParameterizedTest
    @EnumSource
    void otherClientCrossesAnEmptiedSegment(OtherClient client, Cluster cluster, Workspace workspace) {
        assertThat(client.readInGroup(cluster, workspace, RawGroup.fresh(cluster), headless.topic()))
                .filteredOn(value -> !value.equals(CompactedLog.FILLER))
                .containsExactly("new");
    }

    @Test
    @TidelineOnly(NEVER_GONE)
    void javaReaderReachesTheEndOffsetWhenTheLastBatchIsGone(Cluster cluster) {
        assertThat(tailless.partition().endOffset()).isEqualTo(3);
        assertThat(tailless.read(cluster)).map(ConsumerRecord::value).containsExactly("kept");
    }

    @ParameterizedTest
    @EnumSource
    @TidelineOnly(NEVER_GONE)
    void otherClientReachesTheEndWhenTheLastBatchIsGone(OtherClient client, Cluster cluster, Workspace workspace) {
        RawGroup group = RawGroup.fresh(cluster);

        assertThat(client.readInGroup(cluster, workspace, group, tailless.topic()))
                .containsExactly("kept");
    }

    @Test
    @TidelineOnly(NEVER_GONE)
    void kcatResumesWhereTheLastBatchWas(Cluster cluster, Workspace workspace) {
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(tailless.topic(), 2)).isEqualTo(Errors.NONE);

        assertThat(OtherClient.KCAT.readInGroup(cluster, workspace, group, tailless.topic()))
                .isEmpty();
    }

    @Test
    @TidelineOnly(NEVER_GONE)
    void gapThatARecordComesToFollowDuringTheWaitIsLeftOut() {
        RawPartition partition = resumed.partition();
        FetchRequestData request = partition.fetchRequest(2).setMaxWaitMs(600_000);
        RawPartition.only(request).setPartitionMaxBytes(100);
        try (WireConnection consumer = partition.node().connect()) {
            RequestHeaderData poll = consumer.send(request, RawPartition.FETCH_VERSION);
            assertThat(consumer.staysSilentFor(Duration.ofMillis(100))).isTrue();

            resumed.append("c=too large to fit behind the gap");

            assertThat(FetchAnswer.of(RawPartition.only(consumer.receive(poll, FetchResponseData.class)))
                            .batches())
                    .noneMatch(batch -> batch.kind() == FetchAnswer.Kind.EMPTY);
        }
        assertThat(Batches.values(partition.fetch(request))).containsExactly("too large to fit behind the gap");
    }

    /** kafka-python, which asks at version 4, fails on an answer that has only empty batches. */
    @ParameterizedTest
    @CsvSource({"4, 0", "5, 61"})
    @TidelineOnly(NEVER_GONE)
    void aLastGapComesByItselfOnlyAfterTheWaitAndNotToTheOldestClients(int version, int bytes) {
        RawPartition partition = tailless.partition();
        long startNanos = System.nanoTime();

        FetchResponseData response =
                partition.node().call(partition.fetchRequest(2).setMaxWaitMs(200), version, FetchResponseData.class);

        assertThat(RawPartition.only(response).records().sizeInBytes()).isEqualTo(bytes);
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }
}
