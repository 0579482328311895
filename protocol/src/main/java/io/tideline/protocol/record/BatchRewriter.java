package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.wire.Varints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.function.Predicate;

/** Builds the batches that compaction leaves behind. They are on the heap, and need not be released. */
public final class BatchRewriter {
    private final BitSet kept = new BitSet();
    private int seen;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

    private BatchRewriter() {}

    /** A batch of no records and no producer that covers a range of offsets. */
    public static RecordBatch gap(long baseOffset, long endOffset, int leaderEpoch) {
        RecordBatch any = new RecordBatchBuilder()
                .add(RecordBatch.NO_TIMESTAMP, null, null)
                .build();
        RecordBatch gap = retain(any, record -> false);
        gap.bytes().setInt(RecordBatch.LAST_OFFSET_DELTA_AT, Math.toIntExact(endOffset - baseOffset - 1));
        gap.assign(baseOffset, leaderEpoch);
        gap.renewChecksum();
        return gap;
    }

    /**
     * The batch itself if every record passes the test. Otherwise a new one, with the same offsets, producer and codec,
     * in which those that pass keep every byte.
     */
    public static RecordBatch retain(RecordBatch batch, Predicate<RecordKey> test) {
        BatchRewriter rewriter = new BatchRewriter();
        batch.forEachKey(record -> rewriter.note(record, test.test(record)));
        return rewriter.kept.cardinality() == batch.recordCount() ? batch : rewriter.copyOf(batch);
    }

    /**
     * Clears the transactional flag of a batch whose transaction's outcome has been applied, so that it needs no
     * marker.
     */
    public static RecordBatch settled(RecordBatch batch) {
        if (!batch.isTransactional()) {
            return batch;
        }
        ByteBuf bytes = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(batch.bytes()));
        bytes.setShort(RecordBatch.ATTRIBUTES_AT, batch.attributes() & ~RecordBatch.TRANSACTIONAL_BIT);
        RecordBatch plain = RecordBatch.at(bytes, 0);
        plain.renewChecksum();
        return plain;
    }

    private void note(RecordKey record, boolean stays) {
        if (stays) {
            kept.set(seen);
            maxTimestamp = Math.max(maxTimestamp, record.timestamp());
        }
        seen++;
    }

    private RecordBatch copyOf(RecordBatch batch) {
        ByteBuf bytes = Unpooled.wrappedBuffer(
                ByteBufUtil.getBytes(batch.bytes(), 0, RecordBatch.HEADER_BYTES),
                kept.isEmpty() ? new byte[0] : keptRecords(batch));
        bytes.setInt(RecordBatch.LENGTH_AT, bytes.readableBytes() - RecordBatch.PREFIX_BYTES)
                .setLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestamp)
                .setInt(RecordBatch.RECORD_COUNT_AT, kept.cardinality());
        if (kept.isEmpty()) {
            bytes.setShort(RecordBatch.ATTRIBUTES_AT, batch.attributes() & ~RecordBatch.CODEC_BITS);
        }
        RecordBatch thinned = RecordBatch.at(bytes, 0);
        thinned.renewChecksum();
        return thinned;
    }

    private byte[] keptRecords(RecordBatch batch) {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        ByteBuf length = Unpooled.wrappedBuffer(new byte[Long.BYTES]);
        try (RecordInput in = new RecordInput(batch.compression(), batch.recordBytes());
                OutputStream out = batch.compression().deflateInto(deflated)) {
            for (int index = 0; index < kept.length(); index++) {
                int recordBytes = in.readVarint();
                if (kept.get(index)) {
                    Varints.writeSigned(length.clear(), recordBytes);
                    length.readBytes(out, length.readableBytes());
                    out.write(in.readBytes(recordBytes));
                } else {
                    in.skip(recordBytes);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot compress a batch with " + batch.compression(), e);
        }
        return deflated.toByteArray();
    }
}
