package io.tideline.integration.comparison;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.ConsumerModel;
import io.tideline.integration.fixture.FetchAnswer;
import io.tideline.integration.fixture.FetchAnswer.Entry;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** One seed's partition on one product. It is compacted only when the test says so, and then as far as it can be. */
final class ComparedPartition {
    static final long SEGMENT_MILLIS = 1_000;

    /** How a client fetches. */
    record Fetching(int version, IsolationLevel isolation, int maxBytes) {}

    final SeededHistory history;
    private final RawPartition partition;
    private List<Entry> survivors = List.of();

    ComparedPartition(long seed, Cluster cluster, boolean hasEmptyTransactions) {
        CreatableTopic topic = Requests.topic(Names.fresh("seed-" + seed), 1, 1);
        topic = Requests.withConfig(topic, "segment.ms", Long.toString(SEGMENT_MILLIS));
        partition = RawPartition.create(cluster, Requests.withConfig(topic, "min.cleanable.dirty.ratio", "0"));
        history = new SeededHistory(seed, cluster, partition, hasEmptyTransactions);
    }

    String topic() {
        return partition.topic();
    }

    /** The answers by the offset that was asked for, from 0 to one past the log's end. */
    List<FetchAnswer> fetchFromEveryOffset(Fetching fetching) {
        List<FetchAnswer> answers = new ArrayList<>();
        long endOffset = partition.endOffset();
        try (WireConnection connection = partition.node().connect()) {
            for (long offset = 0; offset <= endOffset + 1; offset++) {
                FetchRequestData request = partition
                        .fetchRequest(offset)
                        .setIsolationLevel(fetching.isolation().id());
                RawPartition.only(request).setPartitionMaxBytes(fetching.maxBytes());
                answers.add(FetchAnswer.of(
                        RawPartition.only(connection.call(request, fetching.version(), FetchResponseData.class))));
            }
        }
        return answers;
    }

    void deleteBefore(long offset) {
        assertThatError(partition.deleteBefore(offset).errorCode()).isEqualTo(Errors.NONE);
    }

    /**
     * For a log with no open transaction, and no write for longer than {@link #SEGMENT_MILLIS}. Kafka closes a segment only
     * on a write and leaves the open one alone, so this writes a record that supersedes none.
     */
    void startCompaction() {
        byte[] key = ("after offset " + partition.endOffset()).getBytes(UTF_8);
        partition.append(
                MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(System.currentTimeMillis(), key, key)));
        List<Entry> committed = read(IsolationLevel.READ_COMMITTED);
        Map<String, Entry> latest = new HashMap<>();
        committed.forEach(entry -> latest.put(entry.key(), entry));
        survivors = committed.stream().filter(latest::containsValue).toList();
        setPolicy("compact");
    }

    /** Waits until the newest committed record of each key is all that is left, and turns compaction off. */
    void finishCompaction() {
        waitFor(topic() + " to be compacted").until(() -> read(IsolationLevel.READ_UNCOMMITTED), survivors::equals);
        setPolicy("delete");
    }

    private List<Entry> read(IsolationLevel isolation) {
        return ConsumerModel.JAVA
                .read(
                        partition.startOffset(),
                        offset -> FetchAnswer.of(
                                partition.fetch(partition.fetchRequest(offset).setIsolationLevel(isolation.id()))))
                .entries();
    }

    private void setPolicy(String policy) {
        AlterConfigsResource resource = new AlterConfigsResource()
                .setResourceType(ConfigResource.Type.TOPIC.id())
                .setResourceName(topic());
        resource.configs().add(new AlterableConfig().setName("cleanup.policy").setValue(policy));
        IncrementalAlterConfigsRequestData request = new IncrementalAlterConfigsRequestData();
        request.resources().add(resource);
        assertThatError(partition
                        .node()
                        .call(request, 1, IncrementalAlterConfigsResponseData.class)
                        .responses()
                        .get(0)
                        .errorCode())
                .isEqualTo(Errors.NONE);
    }
}
