package io.tideline.broker.query;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.record.AbortFilter;
import io.tideline.protocol.record.ClippedRecord;
import io.tideline.protocol.record.RecordBatch;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Reads a few records as a {@code read_committed} consumer would. It advances by at least one record or batch, if there
 * is any. Blocks.
 */
final class RecordSampler {
    private static final int FETCH_BYTES = 256 << 10;

    /** The most that one sample reads, apart from its first batch. */
    private static final int MAX_BYTES = 2 << 20;

    /** A limit on bytes does not bound the time that batches take to decompress. */
    private static final long MAX_MILLIS = 1_000;

    private static final byte READ_COMMITTED = 1;

    private final SampleRequest sampleRequest;
    private final SampleBuilder builder;
    private final Function<FetchRequest, FetchResponse> fetch;
    private final LongSupplier maxTimestampBefore;
    private final RecordSample.Builder result = RecordSample.newBuilder();
    private long deadlineNanos;
    private boolean hasBegun;
    private long offset;
    private long end;

    /** The greatest timestamp before {@link #offset}, if the request asks for order times. */
    private long orderTime;

    /** {@code maxTimestampBefore} covers the batches that end at or before the request's offset. */
    RecordSampler(
            SampleRequest sampleRequest, Function<FetchRequest, FetchResponse> fetch, LongSupplier maxTimestampBefore) {
        this.sampleRequest = sampleRequest;
        this.builder = new SampleBuilder(sampleRequest);
        this.fetch = fetch;
        this.maxTimestampBefore = maxTimestampBefore;
        this.offset = sampleRequest.getOffset();
        this.end = sampleRequest.hasEndOffset() ? sampleRequest.getEndOffset() : Long.MAX_VALUE;
    }

    RecordSample run() {
        for (long readBytes = 0; readBytes < MAX_BYTES && mayGoOn(); ) {
            FetchResponse.PartitionData data = fetchNext();
            if (data.errorCode() != ErrorCode.NONE.code()) {
                return RecordSample.newBuilder().setErrorCode(data.errorCode()).build();
            }
            ByteBuf bytes = Objects.requireNonNullElse(data.records(), Unpooled.EMPTY_BUFFER);
            // Keep the end from the first fetch, since a busy partition's end would never be reached.
            end = Math.min(end, bytes.isReadable() ? data.lastStableOffset() : offset);
            readBytes += bytes.readableBytes();
            AbortFilter filter = new AbortFilter(data.abortedTransactions());
            for (Iterator<RecordBatch> batches = RecordBatch.split(bytes).iterator();
                    batches.hasNext() && mayGoOn(); ) {
                RecordBatch batch = batches.next();
                read(batch, filter.hides(batch));
            }
        }
        if (result.hasOrderTimeBefore()) {
            result.setOrderTimeReached(orderTime);
        }
        return result.setNextOffset(offset).build();
    }

    private void read(RecordBatch batch, boolean isHidden) {
        if (!hasBegun) {
            begin(batch);
        }
        if (isHidden || batch.forEachClipped(offset, builder.limits(), this::offer)) {
            offset = Math.max(offset, batch.endOffset());
            orderTime = Math.max(orderTime, batch.maxTimestamp());
        }
    }

    private void begin(RecordBatch first) {
        if (sampleRequest.getOrdered()) {
            orderTime = Math.max(maxTimestampBefore.getAsLong(), first.maxTimestampBefore(offset));
            result.setOrderTimeBefore(orderTime);
        }
        long millis =
                sampleRequest.getMaxMillis() > 0 ? Math.min(MAX_MILLIS, sampleRequest.getMaxMillis()) : MAX_MILLIS;
        deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        hasBegun = true;
    }

    private boolean offer(ClippedRecord record) {
        if (record.offset() >= end) {
            offset = end;
            return false;
        }
        offset = record.offset() + 1;
        orderTime = Math.max(orderTime, record.timestamp());
        builder.sample(record)
                .ifPresent(sampled ->
                        result.addRecords(sampleRequest.getOrdered() ? sampled.setOrderTime(orderTime) : sampled));
        return mayGoOn();
    }

    private boolean mayGoOn() {
        return offset < end
                && result.getRecordsCount() < sampleRequest.getMaxRecords()
                && (offset == sampleRequest.getOffset() || System.nanoTime() - deadlineNanos < 0);
    }

    private FetchResponse.PartitionData fetchNext() {
        FetchRequest.FetchPartition partition = FetchRequest.FetchPartition.builder()
                .partition(sampleRequest.getPartition())
                .fetchOffset(offset)
                .partitionMaxBytes(FETCH_BYTES)
                .build();
        FetchRequest.FetchTopic topic =
                new FetchRequest.FetchTopic("", Ids.decode(sampleRequest.getTopicId()), List.of(partition));
        return fetch.apply(FetchRequest.builder()
                        .isolationLevel(READ_COMMITTED)
                        .topics(List.of(topic))
                        .build())
                .responses()
                .get(0)
                .partitions()
                .get(0);
    }
}
