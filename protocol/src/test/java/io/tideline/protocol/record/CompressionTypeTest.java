package io.tideline.protocol.record;

import static io.tideline.protocol.ErrorCode.INVALID_RECORD;
import static io.tideline.protocol.ErrorCode.MESSAGE_TOO_LARGE;
import static io.tideline.protocol.record.Batches.body;
import static io.tideline.protocol.record.Batches.validate;
import static io.tideline.protocol.record.Batches.withBody;
import static io.tideline.protocol.record.CompressionType.GZIP;
import static io.tideline.protocol.record.CompressionType.LZ4;
import static io.tideline.protocol.record.CompressionType.NONE;
import static io.tideline.protocol.record.CompressionType.SNAPPY;
import static io.tideline.protocol.record.CompressionType.ZSTD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.Damage;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Varints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

/** The forms of each codec that clients other than Kafka's send, and data that lies about its size. */
class CompressionTypeTest {
    private static final int SMALL_ALLOCATION_BYTES = 256 * 1024;
    private static final int ZSTD_WINDOW_DESCRIPTOR_AT = 5;

    private final RecordBatch plain = Batches.build(NONE, Batches.randomRecords(new Random(3), 100));

    @Test
    void rawSnappyIsReadAtAnySize() throws IOException {
        RecordBatch large =
                new RecordBatchBuilder().add(1, null, new byte[1_000_000]).build();

        assertReadsAs(plain, SNAPPY, Snappy.compress(body(plain)));
        assertReadsAs(large, SNAPPY, Snappy.compress(body(large)));
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "SNAPPY", "ZSTD"})
    void concatenatedStreamsAreRead(CompressionType compression) throws IOException {
        byte[] records = body(plain);
        ByteArrayOutputStream both = new ByteArrayOutputStream();
        both.writeBytes(deflate(compression, Arrays.copyOf(records, 50)));
        both.writeBytes(deflate(compression, Arrays.copyOfRange(records, 50, records.length)));

        assertReadsAs(plain, compression, both.toByteArray());
    }

    @Test
    void lz4FrameWithEveryOptionIsReadWithoutAllocatingItsBlockSize() throws IOException {
        ByteArrayOutputStream frame = new ByteArrayOutputStream();
        try (OutputStream out = new LZ4FrameOutputStream(
                frame,
                BLOCKSIZE.SIZE_4MB,
                body(plain).length,
                FLG.Bits.BLOCK_INDEPENDENCE,
                FLG.Bits.BLOCK_CHECKSUM,
                FLG.Bits.CONTENT_SIZE,
                FLG.Bits.CONTENT_CHECKSUM)) {
            out.write(body(plain));
        }
        byte[] bytes = frame.toByteArray();
        assertThat(Damage.heapBytesAllocatedBy(() -> assertReadsAs(plain, LZ4, bytes)))
                .isLessThan(1024 * 1024);

        bytes[bytes.length - 1] ^= 1;
        assertThat(validate(withBody(plain, LZ4, bytes)).orElseThrow().message())
                .contains("content checksum");
    }

    @Test
    void zstdFrameThatStatesItsSizeIsRead() {
        assertReadsAs(plain, ZSTD, Zstd.compress(body(plain)));
    }

    @Test
    void zstdWindowOfTheHighestLevelIsReadButALargerOneIsNot() throws IOException {
        byte[] frame = deflate(ZSTD, body(plain));

        frame[ZSTD_WINDOW_DESCRIPTOR_AT] = (byte) ((27 - 10) << 3);
        assertReadsAs(plain, ZSTD, frame);

        frame[ZSTD_WINDOW_DESCRIPTOR_AT] = (byte) ((28 - 10) << 3);
        assertThat(validate(withBody(plain, ZSTD, frame)).orElseThrow().message())
                .contains("window");
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource({
        "SNAPPY, raw block of 60 MB,     808ece1c0000",
        "SNAPPY, raw block of 4 GB,      ffffffff0f0000",
        "SNAPPY, framed block of 2 GB,   82534e415050590000000001000000017fffffff00",
        "SNAPPY, framed block of 60 MB,  82534e4150505900000000010000000100000006808ece1c0000",
        "LZ4,    block of 4 MB,          04224d186070730000400000",
        "LZ4,    block of 2 GB,          04224d18607073ffffff7f00",
        "ZSTD,   content of 100 MB,      28b52ffda000e1f50509000000",
        "ZSTD,   legacy frame,           27b52ffd0088000000",
        "GZIP,   trailer of 4 GB,        1f8b0800000000000000030000000000ffffffff"
    })
    void claimedSizeIsNotAllocated(CompressionType compression, String claim, String hex) {
        RecordBatch lying = withBody(plain, compression, HexFormat.of().parseHex(hex));

        long allocated = Damage.heapBytesAllocatedBy(
                () -> assertThat(validate(lying).map(Refusal::error)).contains(INVALID_RECORD));

        assertThat(allocated).as(claim).isLessThan(SMALL_ALLOCATION_BYTES);
    }

    @Test
    void valueLengthIsNotAllocatedWhenReading() throws IOException {
        ByteBuf record = Unpooled.buffer();
        Varints.writeSigned(record, Integer.MAX_VALUE);
        record.writeZero(4);
        Varints.writeSigned(record, 2_000_000_000);
        RecordBatch lying = withBody(plain, GZIP, deflate(GZIP, ByteBufUtil.getBytes(record.writeZero(100))));

        long allocated = Damage.heapBytesAllocatedBy(
                () -> assertThatThrownBy(lying::records).isInstanceOf(MalformedException.class));

        assertThat(allocated).isLessThan(SMALL_ALLOCATION_BYTES);
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void inflationStopsAtItsBoundAndRunsInLittleMemory(CompressionType compression) throws IOException {
        ByteBuf start = Unpooled.buffer();
        Varints.writeSigned(start, Integer.MAX_VALUE);
        start.writeZero(4);
        Varints.writeSigned(start, RecordBatch.MAX_INFLATED_BYTES);
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = compression.deflateInto(deflated)) {
            out.write(ByteBufUtil.getBytes(start));
            byte[] zeros = new byte[1024 * 1024];
            for (int written = 0; written < RecordBatch.MAX_INFLATED_BYTES; written += zeros.length) {
                out.write(zeros);
            }
        }
        RecordBatch huge = withBody(plain, compression, deflated.toByteArray());

        long allocated = Damage.heapBytesAllocatedBy(
                () -> assertThat(validate(huge).map(Refusal::error)).contains(MESSAGE_TOO_LARGE));

        assertThat(allocated).isLessThan(1024 * 1024);
    }

    private static void assertReadsAs(RecordBatch expected, CompressionType compression, byte[] deflated) {
        RecordBatch batch = withBody(expected, compression, deflated);
        assertThat(validate(batch)).isEmpty();
        assertThat(batch.records()).isEqualTo(expected.records());
        assertThat(body(batch)).isEqualTo(deflated);
    }

    private static byte[] deflate(CompressionType compression, byte[] bytes) throws IOException {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = compression.deflateInto(deflated)) {
            out.write(bytes);
        }
        return deflated.toByteArray();
    }
}
