package io.tideline.protocol.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.Corpus;
import io.tideline.protocol.Damage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.MalformedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An input is a byte of options and then a batch. */
public class BatchFuzzTest {
    /** Sets the length and the checksum right, or nearly every input would be refused for those. */
    private static final int SEAL = 1;

    /** Compresses the records after the damage, which gets it past the codecs' own checks. */
    private static final int DEFLATE = 2;

    private static final int KEYS_REQUIRED = 4;
    private static final int CODEC_AT = 22;

    public static void fuzzerInitialize() throws IOException {
        Random random = new Random(1);
        List<byte[]> inputs = new ArrayList<>();
        for (CompressionType compression : CompressionType.values()) {
            for (int i = 0; i < 4; i++) {
                inputs.add(validInput(compression, i % 2 == 0 ? SEAL : SEAL | DEFLATE, random));
            }
        }
        Corpus.write(inputs);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length > 0) {
            isAccepted(input);
        }
    }

    @ParameterizedTest
    @EnumSource
    void damagedBatchIsRefusedUnlessKafkaReadsTheSameRecords(CompressionType compression) {
        int refused = 0;
        int seeds = Integer.getInteger("seeds", 1000);
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(seed);
            int options = seed % 8 == 0 ? seed / 8 : SEAL | (seed & DEFLATE);
            byte[] input = Damage.scramble(validInput(compression, options, random), 1, random);
            refused += assertDoesNotThrow(() -> isAccepted(input), "seed " + seed) ? 0 : 1;
        }
        assertThat(refused).isStrictlyBetween(0, seeds);
    }

    private static boolean isAccepted(byte[] input) throws IOException {
        ByteBuf bytes = batchOf(input);
        ByteBuf sent = bytes.copy();
        BatchRules rules = Batches.rules(Integer.MAX_VALUE, (input[0] & KEYS_REQUIRED) != 0, true);
        BatchVerdict verdict = new BatchValidator().validate(bytes, rules);
        Optional<Refusal> refusal = Batches.refusalIn(verdict);
        if (refusal.isPresent()) {
            assertThat(bytes).isEqualTo(sent);
            if ((input[0] & SEAL) != 0 && refusal.get().error() == ErrorCode.CORRUPT_MESSAGE) {
                assertThat(refusal.get().message()).doesNotContain("checksum");
            }
            readOrFindMalformed(bytes);
            return false;
        }
        if (verdict instanceof BatchVerdict.Accepted accepted && accepted.isMisnumbered()) {
            bytes = BatchRecoder.recode(
                            RecordBatch.at(bytes, 0),
                            accepted.plainBytes(),
                            CompressionType.NONE,
                            0,
                            Integer.MAX_VALUE,
                            new UnpooledByteBufAllocator(false, true))
                    .orElseThrow();
        }
        RecordBatch batch = RecordBatch.at(bytes, 0);
        List<BatchRecord> records = batch.records();
        assertThat(batch.checksumMatches()).isTrue();
        assertThat(records).hasSize(batch.recordCount()).isEqualTo(asKafkaReads(bytes));
        long maxTimestamp = RecordBatch.NO_TIMESTAMP;
        for (int i = 0; i < records.size(); i++) {
            assertThat(records.get(i).offset()).isEqualTo(i);
            assertThat(records.get(i).key() != null || !rules.keysRequired()).isTrue();
            maxTimestamp = Math.max(maxTimestamp, records.get(i).timestamp());
        }
        assertThat(batch.endOffset()).isEqualTo(records.size());
        assertThat(batch.maxTimestamp()).isEqualTo(maxTimestamp);
        return true;
    }

    private static void readOrFindMalformed(ByteBuf bytes) {
        try {
            RecordBatch.split(bytes).forEach(batch -> batch.forEachRecord(record -> {}));
        } catch (MalformedException declared) {
            assertThat(declared.getMessage()).isNotBlank();
        }
    }

    private static List<BatchRecord> asKafkaReads(ByteBuf bytes) {
        List<BatchRecord> records = new ArrayList<>();
        for (var record : MemoryRecords.readableRecords(bytes.nioBuffer()).records()) {
            records.add(new BatchRecord(
                    record.offset(),
                    record.timestamp(),
                    Utils.toNullableArray(record.key()),
                    Utils.toNullableArray(record.value()),
                    Arrays.stream(record.headers())
                            .map(header -> new RecordHeader(header.key(), header.value()))
                            .toList()));
        }
        return records;
    }

    private static ByteBuf batchOf(byte[] input) throws IOException {
        ByteBuf bytes = Unpooled.copiedBuffer(input, 1, input.length - 1);
        if (!bytes.isReadable(RecordBatch.HEADER_BYTES)) {
            return bytes;
        }
        int codec = RecordBatch.at(bytes, 0).codecId();
        if ((input[0] & DEFLATE) != 0 && CompressionType.isKnown(codec)) {
            ByteArrayOutputStream deflated = new ByteArrayOutputStream();
            deflated.write(input, 1, RecordBatch.HEADER_BYTES);
            try (OutputStream out = CompressionType.of(codec).deflateInto(deflated)) {
                out.write(Arrays.copyOfRange(input, 1 + RecordBatch.HEADER_BYTES, input.length));
            }
            bytes = Unpooled.wrappedBuffer(deflated.toByteArray());
        }
        if ((input[0] & SEAL) != 0) {
            bytes.setInt(RecordBatch.LENGTH_AT, bytes.readableBytes() - RecordBatch.PREFIX_BYTES);
            RecordBatch.at(bytes, 0).renewChecksum();
        }
        return bytes;
    }

    private static byte[] validInput(CompressionType compression, int options, Random random) {
        RecordBatch batch = Batches.build(
                (options & DEFLATE) == 0 ? compression : CompressionType.NONE, Batches.randomRecords(random, 500));
        byte[] bytes = ByteBufUtil.getBytes(batch.bytes().setByte(CODEC_AT, compression.id()));
        return ByteBuffer.allocate(1 + bytes.length)
                .put((byte) options)
                .put(bytes)
                .array();
    }
}
