package io.tideline.broker.inquiry;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.record.AbortFilter;
import io.tideline.protocol.record.ClippedRecord;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a few records as a consumer of committed ones would, and keeps only the beginning of long ones. Blocks. */
final class Peeker {
    private static final ClippedRecord.Limits LIMITS = new ClippedRecord.Limits(4 << 10, 256, 16);
    private static final int FETCH_BYTES = 256 << 10;

    /** What one pass may read, its first batch aside. */
    private static final int PASS_BYTES = 2 << 20;

    /** Bytes are no bound on the time that batches take to inflate. */
    private static final long MOST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int WIDENING = 16;
    private static final byte READ_COMMITTED = 1;

    private final Peek peek;
    private final Function<FetchRequest, FetchResponse> fetch;
    private final Deque<ClippedRecord> records = new ArrayDeque<>();
    private final long startedNanos = System.nanoTime();
    private long offset;
    private int errorCode;
    private long logStart;

    /** The end as it was at first, since a busy partition's would never be reached. */
    private long end = Long.MAX_VALUE;

    Peeker(Peek peek, Function<FetchRequest, FetchResponse> fetch) {
        this.peek = peek;
        this.fetch = fetch;
    }

    Excerpt run() {
        long from = peek.getOffset();
        pass(from);
        if (peek.getNewest()) {
            reachTheEnd(from);
            // The last offsets may hold only what was aborted or compacted away.
            while (mayGoOn() && records.isEmpty() && from > logStart) {
                end = from;
                from = Math.max(logStart, from - WIDENING * Math.max(peek.getMaxRecords(), peek.getOffset() - from));
                for (pass(from); mayGoOn() && offset < end; ) {
                    pass(offset);
                }
            }
        }
        return Excerpt.newBuilder()
                .setErrorCode(errorCode)
                .addAllRecords(records.stream().map(Peeker::glimpseOf).toList())
                .setNextOffset(offset)
                .build();
    }

    /** Records may be so large that fewer of the newest have to do. */
    private void reachTheEnd(long passStart) {
        for (long from = passStart; mayGoOn() && offset < end; pass(from)) {
            from = Math.max(offset, end - (offset - from));
            if (from > offset) {
                records.clear();
            }
        }
    }

    private void pass(long from) {
        offset = from;
        for (long readBytes = 0; readBytes < PASS_BYTES && offset < end && mayGoOn(); ) {
            FetchResponse.PartitionData data = fetchNext();
            ByteBuf bytes = Objects.requireNonNullElse(data.records(), Unpooled.EMPTY_BUFFER);
            errorCode = data.errorCode();
            logStart = data.logStartOffset();
            end = Math.min(end, bytes.isReadable() ? data.lastStableOffset() : offset);
            readBytes += bytes.readableBytes();
            AbortFilter filter = new AbortFilter(data.abortedTransactions());
            for (Iterator<RecordBatch> batches = RecordBatch.split(bytes).iterator();
                    batches.hasNext() && mayGoOn(); ) {
                RecordBatch batch = batches.next();
                if (!filter.hides(batch)) {
                    batch.forEachClipped(
                            peek.getNewest()
                                    ? Math.max(offset, batch.isThinned() ? 0 : batch.endOffset() - peek.getMaxRecords())
                                    : offset,
                            LIMITS,
                            this::keep);
                }
                offset = isFull() ? offset : batch.endOffset();
            }
        }
    }

    private FetchResponse.PartitionData fetchNext() {
        FetchRequest.FetchPartition partition = FetchRequest.FetchPartition.builder()
                .partition(peek.getPartition())
                .fetchOffset(offset)
                .partitionMaxBytes(FETCH_BYTES)
                .build();
        FetchRequest.FetchTopic topic =
                new FetchRequest.FetchTopic("", Ids.decode(peek.getTopicId()), List.of(partition));
        return fetch.apply(FetchRequest.builder()
                        .isolationLevel(READ_COMMITTED)
                        .topics(List.of(topic))
                        .build())
                .responses()
                .get(0)
                .partitions()
                .get(0);
    }

    private boolean mayGoOn() {
        return errorCode == ErrorCode.NONE.code() && !isFull() && System.nanoTime() - startedNanos < MOST_NANOS;
    }

    private boolean isFull() {
        return !peek.getNewest() && records.size() >= peek.getMaxRecords();
    }

    private boolean keep(ClippedRecord record) {
        records.add(record);
        if (records.size() > peek.getMaxRecords()) {
            records.removeFirst();
        }
        offset = record.offset() + 1;
        return !isFull();
    }

    private static Glimpse glimpseOf(ClippedRecord record) {
        Glimpse.Builder glimpse = Glimpse.newBuilder()
                .setOffset(record.offset())
                .setTimestamp(record.timestamp())
                .setHeaderCount(record.headerCount());
        clipOf(record.key()).ifPresent(glimpse::setKey);
        clipOf(record.value()).ifPresent(glimpse::setValue);
        for (ClippedRecord.Pair header : record.headers()) {
            ClippedHeader.Builder clipped = glimpse.addHeadersBuilder();
            clipOf(header.name()).ifPresent(clipped::setName);
            clipOf(header.value()).ifPresent(clipped::setValue);
        }
        return glimpse.build();
    }

    private static Optional<Clip> clipOf(ClippedRecord.@Nullable Part part) {
        return Optional.ofNullable(part)
                .map(known -> Clip.newBuilder()
                        .setStart(ByteString.copyFrom(known.start()))
                        .setSize(known.size())
                        .build());
    }
}
