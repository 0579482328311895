package io.tideline.protocol.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds our batches against Kafka's own. */
class KafkaBatchTest {
    @ParameterizedTest
    @EnumSource
    void acceptsAndReadsWhatKafkaBuilds(CompressionType compression) {
        for (int seed = 0; seed < 40; seed++) {
            List<BatchRecord> records = Batches.randomRecords(new Random(seed), 200_000);
            MemoryRecords theirs = kafkaBuild(compression, records);
            MutableRecordBatch expected = theirs.batches().iterator().next();
            RecordBatch ours = RecordBatch.at(Unpooled.copiedBuffer(theirs.buffer()), 0);

            assertThat(Batches.validate(ours)).as("seed %d", seed).isEmpty();
            assertThat(ours.bytes().nioBuffer()).as("unchanged, seed %d", seed).isEqualTo(theirs.buffer());
            assertThat(ours.records()).as("seed %d", seed).isEqualTo(records);
            assertThat(ours.compression()).isEqualTo(compression);
            assertThat(ours.endOffset()).isEqualTo(expected.nextOffset());
            assertThat(ours.maxTimestamp()).isEqualTo(expected.maxTimestamp());
            assertThat(ours.producerId()).isEqualTo(expected.producerId());
            assertThat(ours.producerEpoch()).isEqualTo(expected.producerEpoch());
            assertThat(ours.baseSequence()).isEqualTo(expected.baseSequence());
            assertThat(ours.lastSequence()).isEqualTo(expected.lastSequence());
        }
    }

    @ParameterizedTest
    @EnumSource
    void kafkaReadsWhatWeBuild(CompressionType compression) {
        for (int seed = 0; seed < 40; seed++) {
            List<BatchRecord> records = Batches.randomRecords(new Random(seed), 200_000);

            assertThat(kafkaRead(kafkaView(Batches.build(compression, records))))
                    .as("seed %d", seed)
                    .isEqualTo(records);
        }
    }

    @Test
    void uncompressedBatchIsKafkasByteForByte() {
        List<BatchRecord> records = Batches.randomRecords(new Random(1), 1000);
        RecordBatchBuilder ours = new RecordBatchBuilder().producer(42, 3, Integer.MAX_VALUE - 5);
        records.forEach(record -> ours.add(record.timestamp(), record.key(), record.value(), record.headers()));

        assertThat(ByteBufUtil.getBytes(ours.build().bytes()))
                .isEqualTo(
                        Utils.toArray(kafkaBuild(CompressionType.NONE, records).buffer()));
    }

    @ParameterizedTest
    @EnumSource
    void kafkaSeesTheOffsetsEpochAndAppendTimeThatWeStamp(CompressionType compression) {
        RecordBatch batch = Batches.withTimestamps(compression, 10, 20);
        batch.stampAppendTime(5000);
        batch.assign(100, 7);

        MutableRecordBatch theirs = kafkaView(batch);
        assertThat(theirs.partitionLeaderEpoch()).isEqualTo(7);
        assertThat(theirs.timestampType()).isEqualTo(TimestampType.LOG_APPEND_TIME);
        assertThat(kafkaRead(theirs)).isEqualTo(batch.records()).allMatch(record -> record.timestamp() == 5000);
        assertThat(batch.records()).extracting(BatchRecord::offset).containsExactly(100L, 101L);
    }

    @ParameterizedTest
    @EnumSource
    void kafkaReadsWhatIsLeftOfAThinnedBatch(CompressionType compression) {
        for (int seed = 0; seed < 10; seed++) {
            RecordBatch whole = RecordBatch.at(
                    Unpooled.copiedBuffer(kafkaBuild(compression, Batches.randomRecords(new Random(seed), 100_000))
                            .buffer()),
                    0);
            whole.assign(100, 7);
            List<BatchRecord> left = whole.records().stream()
                    .filter(record -> record.offset() % 3 == 0)
                    .toList();

            MutableRecordBatch theirs = kafkaView(BatchRewriter.retain(whole, record -> record.offset() % 3 == 0));

            theirs.ensureValid();
            assertThat(kafkaRead(theirs)).as("seed %d", seed).isEqualTo(left);
            assertThat(theirs.maxTimestamp())
                    .isEqualTo(left.stream().mapToLong(BatchRecord::timestamp).reduce(-1, Math::max));
            assertThat(theirs.nextOffset()).isEqualTo(whole.endOffset());
            assertThat(theirs.lastSequence()).isEqualTo(whole.lastSequence());
            assertThat(theirs.partitionLeaderEpoch()).isEqualTo(7);
        }
    }

    @Test
    void kafkaStepsOverAGap() {
        MutableRecordBatch theirs = kafkaView(BatchRewriter.gap(100, 5_000, 7));

        theirs.ensureValid();
        assertThat(kafkaRead(theirs)).isEmpty();
        assertThat(theirs.baseOffset()).isEqualTo(100);
        assertThat(theirs.nextOffset()).isEqualTo(5_000);
    }

    private static MemoryRecords kafkaBuild(CompressionType compression, List<BatchRecord> records) {
        SimpleRecord[] simple = records.stream()
                .map(record -> new SimpleRecord(
                        record.timestamp(),
                        record.key(),
                        record.value(),
                        record.headers().stream()
                                .map(header -> new org.apache.kafka.common.header.internals.RecordHeader(
                                        header.key(), header.value()))
                                .toArray(org.apache.kafka.common.header.Header[]::new)))
                .toArray(SimpleRecord[]::new);
        var codec = org.apache.kafka.common.compress.Compression.of(
                compression.name().toLowerCase(Locale.ROOT));
        return MemoryRecords.withIdempotentRecords(codec.build(), 42, (short) 3, Integer.MAX_VALUE - 5, simple);
    }

    private static MutableRecordBatch kafkaView(RecordBatch batch) {
        MutableRecordBatch theirs = MemoryRecords.readableRecords(batch.bytes().nioBuffer())
                .batches()
                .iterator()
                .next();
        theirs.ensureValid();
        return theirs;
    }

    private static List<BatchRecord> kafkaRead(MutableRecordBatch batch) {
        List<BatchRecord> records = new ArrayList<>();
        batch.forEach(record -> records.add(new BatchRecord(
                record.offset(),
                record.timestamp(),
                Utils.toNullableArray(record.key()),
                Utils.toNullableArray(record.value()),
                Arrays.stream(record.headers())
                        .map(header -> new RecordHeader(header.key(), header.value()))
                        .toList())));
        return records;
    }
}
