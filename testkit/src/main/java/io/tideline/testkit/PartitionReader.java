package io.tideline.testkit;

import io.netty.buffer.ByteBuf;
import io.tideline.history.Partition;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.record.AbortFilter;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads all of a partition's committed records, following its leadership. For one thread and one reading. */
final class PartitionReader {
    private static final int FETCH_BYTES = 4 << 20;
    private static final long EARLIEST = -2;
    private static final byte READ_COMMITTED = 1;

    private final ClusterResources resources;
    private final ClusterObserver observer;
    private final Partition partition;
    private final List<BatchRecord> records = new ArrayList<>();
    private long nextOffset;
    private String obstacle = "";

    PartitionReader(ClusterResources resources, ClusterObserver observer, Partition partition) {
        this.resources = resources;
        this.observer = observer;
        this.partition = partition;
    }

    List<BatchRecord> read() {
        return observer.await(
                "the records of " + partition,
                () -> obstacle,
                () -> observer.leader(partition.topic(), partition.index())
                        .filter(observer::isInTouch)
                        .filter(this::readToEnd)
                        .map(leader -> records));
    }

    private boolean readToEnd(int leader) {
        try (DirectConnection connection = new DirectConnection(resources, leader, observer.timeout())) {
            while (true) {
                FetchResponse.PartitionData answer = connection
                        .call(Apis.FETCH, request())
                        .responses()
                        .get(0)
                        .partitions()
                        .get(0);
                if (answer.errorCode() == ErrorCode.OFFSET_OUT_OF_RANGE.code() && skipToStart(connection)) {
                    continue;
                }
                if (answer.errorCode() != ErrorCode.NONE.code()) {
                    obstacle = "node %s answers %s at offset %s, "
                            .formatted(leader, ErrorCode.of(answer.errorCode()), nextOffset);
                    return false;
                }
                // A new leader's high watermark may lag, but it gives no empty answer until it is sure of the end.
                ByteBuf batches = answer.records();
                if (batches == null || !batches.isReadable()) {
                    return nextOffset >= answer.lastStableOffset();
                }
                AbortFilter aborted = new AbortFilter(answer.abortedTransactions());
                for (RecordBatch batch : RecordBatch.split(batches)) {
                    if (!aborted.hides(batch)) {
                        batch.records().stream()
                                .filter(record -> record.offset() >= nextOffset)
                                .forEach(records::add);
                    }
                    nextOffset = batch.endOffset();
                }
            }
        } catch (IOException cause) {
            obstacle = "node %s does not answer (%s), ".formatted(leader, cause);
            return false;
        }
    }

    /** Returns whether the log now starts further on than this reader had come. */
    private boolean skipToStart(DirectConnection connection) throws IOException {
        ListOffsetsRequest.ListOffsetsTopic topic = new ListOffsetsRequest.ListOffsetsTopic(
                partition.topic(),
                List.of(new ListOffsetsRequest.ListOffsetsPartition(partition.index(), -1, EARLIEST)));
        long start = connection
                .call(
                        Apis.LIST_OFFSETS,
                        ListOffsetsRequest.builder()
                                .replicaId(-1)
                                .topics(List.of(topic))
                                .build())
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .offset();
        if (start <= nextOffset) {
            return false;
        }
        records.clear();
        nextOffset = start;
        return true;
    }

    private FetchRequest request() {
        FetchRequest.FetchPartition from = FetchRequest.FetchPartition.builder()
                .partition(partition.index())
                .fetchOffset(nextOffset)
                .partitionMaxBytes(FETCH_BYTES)
                .build();
        FetchRequest.FetchTopic topic = new FetchRequest.FetchTopic(
                partition.topic(), observer.topic(partition.topic()).id(), List.of(from));
        return FetchRequest.builder()
                .maxBytes(FETCH_BYTES)
                .isolationLevel(READ_COMMITTED)
                .topics(List.of(topic))
                .build();
    }
}
