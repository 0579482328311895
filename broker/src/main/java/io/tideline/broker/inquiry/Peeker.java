package io.tideline.broker.inquiry;

import io.tideline.protocol.record.AbortFilter;
import java.util.ArrayDeque;
import io.tideline.protocol.record.BatchRecord;
import io.netty.buffer.ByteBuf;
import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;
import java.util.Deque;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import java.util.function.Function;
import io.tideline.metadata.records.Ids;
import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import static java.nio.charset.StandardCharsets.UTF_8;
import io.tideline.protocol.record.RecordBatch;

/** Reads a few records as a consumer of committed ones would, and keeps only the beginning of long ones. */
final class Peeker {
private static final int MOST_VALUE_BYTES = 4 << 10;
private static final int MOST_OTHER_BYTES = 256;
private static final int MOST_HEADERS = 16;
private static final int FETCH_BYTES = 256 << 10;

/** What one pass may read, its first batch aside. */
private static final int PASS_BYTES = 2 << 20;

private static final byte READ_COMMITTED = 1;

private final Peek peek;
private final Function<FetchRequest, CompletableFuture<FetchResponse>> fetch;
private final Deque<Glimpse> records = new ArrayDeque<>();
private long passStart;
private long offset;
private long readBytes;

/** The end as it was at first, since a busy partition's would never be reached. */
private long end = Long.MAX_VALUE;

Peeker(Peek peek, Function<FetchRequest, CompletableFuture<FetchResponse>> fetch) {
this.peek = peek;
this.fetch = fetch;
this.passStart = peek.getOffset();
this.offset = passStart;
}

CompletableFuture<Excerpt> run() {
FetchRequest.FetchPartition partition = FetchRequest.FetchPartition.builder().partition(peek.getPartition()).fetchOffset(offset).partitionMaxBytes(FETCH_BYTES).build();
return fetch.apply(FetchRequest.builder()
.isolationLevel(READ_COMMITTED)
.topics(List.of(new FetchRequest.FetchTopic("", Ids.decode(peek.getTopicId()), List.of(partition))))
.build())
.thenCompose(response -> take(response.responses().get(0).partitions().get(0)));
}

private CompletableFuture<Excerpt> take(FetchResponse.PartitionData data) {
ByteBuf bytes = data.records();
if (data.errorCode() != ErrorCode.NONE.code() || bytes == null || !bytes.isReadable()) {
return finish(data.errorCode());
}
end = Math.min(end, data.lastStableOffset());
readBytes += bytes.readableBytes();
AbortFilter filter = new AbortFilter(data.abortedTransactions());
for (RecordBatch batch : RecordBatch.split(bytes)) {
if (!filter.hides(batch)) {
batch.forEachRecord(this::keep);
}
if (isFull()) {
return finish(ErrorCode.NONE.code());
}
offset = batch.endOffset();
}
if (offset >= end || (readBytes >= PASS_BYTES && !peek.getNewest())) {
return finish(ErrorCode.NONE.code());
}
if (readBytes >= PASS_BYTES) {
// The records are large, so fewer of the newest have to do.
passStart = Math.max(offset, end - (offset - passStart));
if (passStart > offset) {
records.clear();
}
offset = passStart;
readBytes = 0;
}
return run();
}

private boolean isFull() {
return !peek.getNewest() && records.size() >= peek.getMaxRecords();
}

private void keep(BatchRecord record) {
if (record.offset() < offset || isFull()) {
return;
}
Glimpse.Builder glimpse = Glimpse.newBuilder().setOffset(record.offset()).setTimestamp(record.timestamp()).setHeaderCount(record.headers().size());
clip(record.key(), MOST_OTHER_BYTES).ifPresent(glimpse::setKey);
clip(record.value(), MOST_VALUE_BYTES).ifPresent(glimpse::setValue);
record.headers().stream().limit(MOST_HEADERS).forEach(header -> {
ClippedHeader.Builder clipped = glimpse.addHeadersBuilder();
clip(header.key().getBytes(UTF_8), MOST_OTHER_BYTES).ifPresent(clipped::setName);
clip(header.value(), MOST_OTHER_BYTES).ifPresent(clipped::setValue);
});
records.add(glimpse.build());
if (records.size() > peek.getMaxRecords()) {
records.removeFirst();
}
offset = record.offset() + 1;
}

private CompletableFuture<Excerpt> finish(int errorCode) {
return CompletableFuture.completedFuture(Excerpt.newBuilder().setErrorCode(errorCode).addAllRecords(records).setNextOffset(offset).build());
}

private static Optional<Clip> clip(byte @Nullable [] bytes, int most) {
return Optional.ofNullable(bytes).map(all -> Clip.newBuilder().setStart(ByteString.copyFrom(all, 0, Math.min(most, all.length))).setSize(all.length).build());
}
}
