package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.ConsumerModel;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.FetchAnswer;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every abort marker in an answer needs an entry among the aborted transactions, also with no record before it. */
class AbortMarkersIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private RawPartition partition;
    private RawTransaction producer;

    @BeforeEach
    void startProducer(Cluster cluster) {
        partition = RawPartition.create(cluster);
        producer = RawTransaction.start(cluster, false);
    }

    @Test
    void readerThatStartsAtAMarkerGetsNoRecordOfTheNextAbortedTransaction() {
        write(0, "aborted before the start", false);
        write(1, "aborted", false);
        write(2, "committed", true);
        awaitStableOffset(6);

        assertThat(fetch(1).aborted()).hasSize(2);
        assertThat(readAsOldLibrdkafka(1)).containsExactly("committed");
    }

    @Test
    @TidelineOnly("Kafka lists no transaction that wrote nothing, and such a client then delivers aborted records")
    void transactionThatWroteNothingIsListedToo() {
        assertThat(producer.add(partition)).isEqualTo(Errors.NONE);
        producer.end(false);
        write(0, "aborted", false);
        write(1, "committed", true);
        awaitStableOffset(5);

        assertThat(fetch(0).aborted()).hasSize(2);
        assertThat(readAsOldLibrdkafka(0)).containsExactly("committed");
    }

    private void write(int sequence, String value, boolean commits) {
        producer.append(partition, sequence, "key", value);
        producer.end(commits);
    }

    private void awaitStableOffset(long offset) {
        waitFor("the last marker").until(() -> fetch(0).bounds().stableOffset() == offset);
    }

    private List<String> readAsOldLibrdkafka(long offset) {
        return ConsumerModel.LIBRDKAFKA_BEFORE_1_7.read(offset, this::fetch).values();
    }

    private FetchAnswer fetch(long offset) {
        return FetchAnswer.of(
                partition.fetch(partition.fetchRequest(offset).setIsolationLevel(IsolationLevel.READ_COMMITTED.id())));
    }
}
