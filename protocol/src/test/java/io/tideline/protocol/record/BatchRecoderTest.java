package io.tideline.protocol.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchRecoderTest {
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);

    @AfterEach
    void nothingIsLeftAllocated() {
        assertThat(allocator.metric().usedDirectMemory()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"NONE,0", "GZIP,-1", "GZIP,9", "SNAPPY,0", "LZ4,9", "LZ4,17", "ZSTD,-5", "ZSTD,3", "ZSTD,22"})
    void recordsSurviveFromEveryCodec(CompressionType codec, int level) {
        for (CompressionType from : CompressionType.values()) {
            RecordBatch sent = Batches.build(from, Batches.randomRecords(new Random(3), 100_000));
            sent.stampProducer(7, (short) 2, 40);

            RecordBatch stored = recode(sent, codec, level, Integer.MAX_VALUE).orElseThrow();

            assertThat(Batches.validate(stored)).isEmpty();
            assertThat(stored.compression()).isEqualTo(codec);
            assertThat(stored.lastSequence()).isEqualTo(sent.lastSequence());
            assertThat(stored.records()).usingRecursiveComparison().isEqualTo(sent.records());
        }
    }

    @ParameterizedTest
    @CsvSource({"GZIP,1,9", "LZ4,9,17", "ZSTD,-5,19"})
    void higherLevelStoresLess(CompressionType codec, int low, int high) {
        RecordBatchBuilder text = new RecordBatchBuilder();
        new Random(1)
                .ints(2_000, 0, 500)
                .forEach(id -> text.add(1, null, ("order " + id + " has been paid").getBytes(UTF_8)));
        RecordBatch sent = text.build();

        assertThat(recode(sent, codec, high, 1 << 20).orElseThrow().sizeInBytes())
                .isLessThan(recode(sent, codec, low, 1 << 20).orElseThrow().sizeInBytes());
    }

    @ParameterizedTest
    @CsvSource({"NONE,0", "GZIP,-1", "SNAPPY,0", "LZ4,9", "ZSTD,3"})
    void sizeLimitIsInclusive(CompressionType codec, int level) {
        RecordBatch sent = Batches.build(CompressionType.GZIP, Batches.randomRecords(new Random(3), 100_000));
        int bytes = recode(sent, codec, level, Integer.MAX_VALUE).orElseThrow().sizeInBytes();

        assertThat(recode(sent, codec, level, bytes)).isPresent();
        assertThat(recode(sent, codec, level, bytes - 1)).isEmpty();
        assertThat(recode(sent, codec, level, 0)).isEmpty();
    }

    @Test
    void recordsAreNumberedFromZero() {
        RecordBatch right = Batches.withTimestamps(CompressionType.NONE, 1, 2);
        RecordBatch wrong = Batches.edited(right, bytes -> bytes.setByte(RecordBatch.HEADER_BYTES + 9 + 3, 0));

        assertThat(new BatchValidator().validate(wrong.bytes(), Batches.LENIENT))
                .isEqualTo(new BatchVerdict.Accepted(18, true));
        assertThat(recode(wrong, CompressionType.NONE, 0, 1000).orElseThrow().bytes())
                .isEqualTo(right.bytes());
    }

    private Optional<RecordBatch> recode(RecordBatch batch, CompressionType codec, int level, int maxBytes) {
        int plainBytes =
                ((BatchVerdict.Accepted) new BatchValidator().validate(batch.bytes(), Batches.LENIENT)).plainBytes();
        return BatchRecoder.recode(batch, plainBytes, codec, level, maxBytes, allocator)
                .map(bytes -> {
                    ByteBuf copy = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(bytes));
                    bytes.release();
                    return RecordBatch.at(copy, 0);
                });
    }
}
