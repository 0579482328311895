package io.tideline.protocol.record;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** Batches for tests, including ones that no builder would make. */
final class Batches {
    static final BatchRules LENIENT = rules(Integer.MAX_VALUE, false, true);

    private Batches() {}

    /** Offsets from 0, timestamps out of order, and now and then a value that spans a codec's blocks. */
    static List<BatchRecord> randomRecords(Random random, int maxValueBytes) {
        List<BatchRecord> records = new ArrayList<>();
        int count = 1 + random.nextInt(20);
        for (int offset = 0; offset < count; offset++) {
            List<RecordHeader> headers = new ArrayList<>();
            for (int left = random.nextInt(3); left > 0; left--) {
                headers.add(new RecordHeader("é".repeat(random.nextInt(3)), bytes(random, 10)));
            }
            byte[] value = bytes(random, random.nextInt(10) == 0 ? maxValueBytes : 100);
            records.add(new BatchRecord(offset, random.nextLong(1L << 41), bytes(random, 10), value, headers));
        }
        return records;
    }

    static RecordBatch build(CompressionType compression, List<BatchRecord> records) {
        RecordBatchBuilder builder = new RecordBatchBuilder().compression(compression);
        records.forEach(record -> builder.add(record.timestamp(), record.key(), record.value(), record.headers()));
        return builder.build();
    }

    static RecordBatch withTimestamps(CompressionType compression, long... timestamps) {
        RecordBatchBuilder builder = new RecordBatchBuilder().compression(compression);
        for (long timestamp : timestamps) {
            builder.add(timestamp, new byte[] {'k'}, new byte[] {'v'});
        }
        return builder.build();
    }

    static byte[] body(RecordBatch batch) {
        return ByteBufUtil.getBytes(batch.recordBytes());
    }

    /** The header of {@code batch} before other data, with a length and a checksum that are right. */
    static RecordBatch withBody(RecordBatch batch, CompressionType compression, byte[] body) {
        ByteBuf bytes = Unpooled.buffer()
                .writeBytes(batch.bytes(), 0, RecordBatch.HEADER_BYTES)
                .writeBytes(body);
        bytes.setInt(8, bytes.writerIndex() - 12).setShort(21, compression.id());
        return edited(RecordBatch.at(bytes, 0), unchanged -> {});
    }

    /** A changed copy with a checksum that is right, as a faulty producer would send. */
    static RecordBatch edited(RecordBatch batch, Consumer<ByteBuf> edit) {
        ByteBuf bytes = Unpooled.copiedBuffer(batch.bytes());
        edit.accept(bytes);
        RecordBatch copy = RecordBatch.at(bytes, 0);
        copy.renewChecksum();
        return copy;
    }

    static Optional<Refusal> validate(RecordBatch batch) {
        return validate(batch.bytes(), LENIENT);
    }

    static Optional<Refusal> validate(ByteBuf bytes, BatchRules rules) {
        return refusalIn(new BatchValidator().validate(bytes, rules));
    }

    static Optional<Refusal> refusalIn(BatchVerdict verdict) {
        return verdict instanceof BatchVerdict.Refused refused ? Optional.of(refused.refusal()) : Optional.empty();
    }

    static BatchRules rules(int maxBytes, boolean keysRequired, boolean zstdAllowed) {
        return new BatchRules(maxBytes, Integer.MAX_VALUE, keysRequired, zstdAllowed, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    private static byte[] bytes(Random random, int bound) {
        if (random.nextInt(5) == 0) {
            return null;
        }
        byte[] bytes = new byte[random.nextInt(bound)];
        int alphabet = random.nextBoolean() ? 2 : 256;
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) random.nextInt(alphabet);
        }
        return bytes;
    }
}
