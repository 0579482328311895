package io.tideline.protocol.record;

import static io.tideline.protocol.ErrorCode.CORRUPT_MESSAGE;
import static io.tideline.protocol.ErrorCode.INVALID_RECORD;
import static io.tideline.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static io.tideline.protocol.ErrorCode.UNSUPPORTED_COMPRESSION_TYPE;
import static io.tideline.protocol.record.Batches.LENIENT;
import static io.tideline.protocol.record.Batches.withTimestamps;
import static io.tideline.protocol.record.CompressionType.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.Damage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.MalformedException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class BatchValidatorTest {
    private static final int ATTRIBUTES = 21;
    private static final int LAST_OFFSET_DELTA = 23;
    private static final int MAX_TIMESTAMP = 35;
    private static final int RECORD_COUNT = 57;

    /** Nine bytes: length, attributes, time, offset, key length, key, value length, value, header count. */
    private static final int RECORD = RecordBatch.HEADER_BYTES;

    static Stream<Arguments> badBatches() {
        return Stream.of(
                arguments("hold no record batch", INVALID_RECORD, Unpooled.EMPTY_BUFFER),
                arguments("exactly one batch", INVALID_RECORD, Unpooled.copiedBuffer(good(), good())),
                arguments("only 78 were sent", INVALID_RECORD, good().slice(0, 78)),
                arguments("claims 2147483659", INVALID_RECORD, good().setInt(8, Integer.MAX_VALUE)),
                arguments("too few", CORRUPT_MESSAGE, good().setInt(8, -1)),
                arguments("(magic) 1", INVALID_RECORD, good().setByte(16, 1)),
                arguments("(magic) 3", CORRUPT_MESSAGE, good().setByte(16, 3)),
                arguments("checksum", CORRUPT_MESSAGE, good().setByte(RECORD + 7, 'w')),
                arguments("base offset is 5", INVALID_RECORD, good().setLong(0, 5)),
                arguments("codec 5", UNSUPPORTED_COMPRESSION_TYPE, built(b -> b.setShort(ATTRIBUTES, 5))),
                arguments("control", INVALID_RECORD, built(b -> b.setShort(ATTRIBUTES, 0x30))),
                arguments("has no producer id", INVALID_RECORD, built(b -> b.setShort(ATTRIBUTES, 0x10))),
                arguments("count is 0", INVALID_RECORD, counting(0)),
                arguments("disagrees with its last", INVALID_RECORD, built(b -> b.setInt(RECORD_COUNT, 3))),
                arguments("more than the records it counts", INVALID_RECORD, counting(1)),
                arguments("ends before its records", INVALID_RECORD, counting(Integer.MAX_VALUE)),
                arguments("sequence -1", INVALID_RECORD, from(0, -1)),
                arguments("epoch -1", INVALID_RECORD, from(-1, 0)),
                arguments("length disagrees", INVALID_RECORD, built(b -> b.setByte(RECORD, 18))),
                arguments("key length of -2", INVALID_RECORD, built(b -> b.setByte(RECORD + 4, 3))),
                arguments("value length of 50", INVALID_RECORD, built(b -> b.setByte(RECORD + 6, 100))),
                arguments("header count of -1", INVALID_RECORD, built(b -> b.setByte(RECORD + 8, 1))),
                arguments("varint is longer", INVALID_RECORD, built(b -> b.setLong(RECORD, -1))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badBatches")
    void badBatchIsRefusedAndLeftUntouched(String cause, ErrorCode error, ByteBuf bytes) {
        ByteBuf before = Unpooled.copiedBuffer(bytes);

        assertRefused(Batches.validate(bytes, LENIENT), error, cause);
        assertThat(bytes).isEqualTo(before);
    }

    @Test
    void sizeLimitIsInclusive() {
        assertThat(Batches.validate(good(), Batches.rules(79, false, true))).isEmpty();
        assertRefused(Batches.validate(good(), Batches.rules(78, false, true)), MESSAGE_TOO_LARGE, "79 bytes");
    }

    @ParameterizedTest
    @EnumSource
    void everyRecordOutsideTheTimesIsNamedAndOneWithNoTimeIsTaken(CompressionType compression) {
        BatchRules rules = new BatchRules(1000, 1000, false, true, 10, 20);

        BatchVerdict.Refused refused = (BatchVerdict.Refused) new BatchValidator()
                .validate(withTimestamps(compression, 10, 9, -1, 20, 21).bytes(), rules);

        assertThat(refused.refusal().error()).isEqualTo(ErrorCode.INVALID_TIMESTAMP);
        assertThat(refused.recordErrors())
                .extracting(BatchVerdict.RecordError::index)
                .containsExactly(1, 4);
        assertThat(refused.recordErrors().get(1).message()).contains("message.timestamp.after.max.ms");
    }

    @Test
    void errorsOfARequestAreBoundedAndEachBatchStillHasOne() {
        BatchValidator request = new BatchValidator();
        ByteBuf keyless = withTimestamps(NONE, new long[5_000]).bytes();
        BatchRules rules = new BatchRules(1 << 20, 1000, false, true, 10, 20);

        assertThat(((BatchVerdict.Refused) request.validate(keyless, rules)).recordErrors())
                .hasSize(2_000);
        assertThat(((BatchVerdict.Refused) request.validate(keyless, rules)).recordErrors())
                .hasSize(1);
    }

    @Test
    void zstdNeedsARecentProduce() {
        ByteBuf zstd = withTimestamps(CompressionType.ZSTD, 1).bytes();

        assertRefused(Batches.validate(zstd, Batches.rules(1000, false, false)), UNSUPPORTED_COMPRESSION_TYPE, "zstd");
    }

    @ParameterizedTest
    @EnumSource
    void compactedTopicTakesAnEmptyKeyButNotANullOne(CompressionType compression) {
        BatchRules compacted = Batches.rules(1000, true, true);
        RecordBatchBuilder builder =
                new RecordBatchBuilder().compression(compression).add(1, new byte[0], null);
        assertThat(Batches.validate(builder.build().bytes(), compacted)).isEmpty();

        builder.add(1, null, null);
        assertRefused(Batches.validate(builder.build().bytes(), compacted), INVALID_RECORD, "Record 1 has no key");
    }

    @ParameterizedTest
    @EnumSource
    void wrongMaxTimestampAndAClientsAppendTimeAreRepaired(CompressionType compression) {
        RecordBatch right = withTimestamps(compression, 10, 30, 20);
        RecordBatch unset = Batches.edited(right, bytes -> bytes.setLong(MAX_TIMESTAMP, -1));
        RecordBatch tooLate = Batches.edited(right, bytes -> bytes.setLong(MAX_TIMESTAMP, 99));
        RecordBatch stamped =
                Batches.edited(right, bytes -> RecordBatch.at(bytes, 0).stampAppendTime(30));

        assertThat(Stream.of(unset, tooLate, stamped)).allSatisfy(batch -> {
            assertThat(Batches.validate(batch)).isEmpty();
            assertThat(batch.bytes()).isEqualTo(right.bytes());
        });
    }

    @Test
    void uncompressedBatchIsCheckedWithoutACopyOrAnObjectPerRecord() {
        ByteBuf direct = Unpooled.directBuffer()
                .writeInt(0)
                .writeBytes(withTimestamps(NONE, new long[50_000]).bytes());
        direct.skipBytes(4);

        long allocated = Damage.heapBytesAllocatedBy(
                () -> assertThat(Batches.validate(direct, LENIENT)).isEmpty());

        assertThat(allocated).isLessThan(10_000);
        assertThat(direct.readerIndex()).isEqualTo(4);
        direct.release();
    }

    @ParameterizedTest
    @EnumSource
    void everyTruncationIsRefusedAndCannotBeRead(CompressionType compression) {
        RecordBatch good = Batches.build(compression, Batches.randomRecords(new Random(2), 100));
        byte[] body = Batches.body(good);
        for (int kept = 0; kept < body.length; kept++) {
            RecordBatch truncated = Batches.withBody(good, compression, Arrays.copyOf(body, kept));

            assertRefused(Batches.validate(truncated), INVALID_RECORD, "malformed");
            assertThatThrownBy(truncated::records).isInstanceOf(MalformedException.class);
            assertThat(Batches.validate(good.bytes().slice(0, kept), LENIENT)).isPresent();
        }
    }

    @Test
    void oneRequestCannotInflateWithoutEnd() {
        RecordBatch large = new RecordBatchBuilder()
                .compression(CompressionType.ZSTD)
                .add(1, null, new byte[32 << 20])
                .build();
        BatchValidator request = new BatchValidator();
        for (int i = 0; i < 8; i++) {
            assertThat(Batches.refusalIn(request.validate(large.bytes(), LENIENT)))
                    .isEmpty();
        }

        assertRefused(
                Batches.refusalIn(request.validate(large.bytes(), LENIENT)), MESSAGE_TOO_LARGE, "send fewer at a time");
        assertThat(Batches.refusalIn(request.validate(good(), LENIENT))).isEmpty();
    }

    private static void assertRefused(Optional<Refusal> refusal, ErrorCode error, String cause) {
        assertThat(refusal.map(Refusal::error)).contains(error);
        assertThat(refusal.orElseThrow().message()).contains(cause);
    }

    private static ByteBuf good() {
        return withTimestamps(NONE, 1, 2).bytes();
    }

    private static ByteBuf built(Consumer<ByteBuf> mistake) {
        return Batches.edited(RecordBatch.at(good(), 0), mistake).bytes();
    }

    private static ByteBuf counting(int records) {
        return built(bytes -> bytes.setInt(RECORD_COUNT, records).setInt(LAST_OFFSET_DELTA, records - 1));
    }

    private static ByteBuf from(int producerEpoch, int sequence) {
        return new RecordBatchBuilder()
                .producer(9, producerEpoch, sequence)
                .add(1, null, null)
                .build()
                .bytes();
    }
}
