package io.tideline.protocol.record;

import static io.tideline.protocol.record.Batches.withTimestamps;
import static io.tideline.protocol.record.CompressionType.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.wire.MalformedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecordBatchTest {
    @Test
    void splitLeavesOutAPartialLastBatch() {
        ByteBuf first = withTimestamps(NONE, 1).bytes();
        ByteBuf second = withTimestamps(NONE, 2, 3).bytes();
        ByteBuf log = Unpooled.buffer()
                .writeLong(-1)
                .writeBytes(first.slice())
                .writeBytes(second.slice())
                .skipBytes(8);
        assertThat(RecordBatch.split(log)).extracting(RecordBatch::bytes).containsExactly(first, second);

        for (int kept = 0; kept < second.readableBytes(); kept++) {
            log.writerIndex(8 + first.readableBytes() + kept);
            assertThat(RecordBatch.split(log)).extracting(RecordBatch::bytes).containsExactly(first);
        }
    }

    @Test
    void splitIsNotFooledByALength() {
        ByteBuf bytes = withTimestamps(NONE, 1).bytes();

        assertThat(RecordBatch.split(bytes.setInt(8, Integer.MAX_VALUE))).isEmpty();
        assertThatThrownBy(() -> RecordBatch.split(bytes.setInt(8, 48))).isInstanceOf(MalformedException.class);
        assertThatThrownBy(() -> RecordBatch.split(bytes.setInt(8, -12))).isInstanceOf(MalformedException.class);
    }

    @Test
    void headerAloneDescribesTheBatch() {
        RecordBatch whole = withTimestamps(CompressionType.LZ4, 5, 9, 7);
        whole.assign(100, 4);

        RecordBatch header = RecordBatch.at(Unpooled.copiedBuffer(whole.bytes().slice(0, RecordBatch.HEADER_BYTES)), 0);

        assertThat(header.sizeInBytes()).isEqualTo(whole.bytes().readableBytes());
        assertThat(header.baseOffset()).isEqualTo(100);
        assertThat(header.endOffset()).isEqualTo(103);
        assertThat(header.recordCount()).isEqualTo(3);
        assertThat(header.leaderEpoch()).isEqualTo(4);
        assertThat(header.maxTimestamp()).isEqualTo(9);
        assertThat(header.lastSequence()).isEqualTo(-1);
    }

    @Test
    void sequenceWrapsToZero() {
        RecordBatchBuilder builder = new RecordBatchBuilder().producer(1, 0, Integer.MAX_VALUE);

        assertThat(builder.add(0, null, null).build().lastSequence()).isEqualTo(Integer.MAX_VALUE);
        assertThat(builder.add(0, null, null).build().lastSequence()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void lookupByTimeFindsTheFirstRecordInOffsetOrder(CompressionType compression) {
        RecordBatch batch = withTimestamps(compression, 10, 30, 20, 40);
        batch.assign(100, 4);

        assertThat(batch.firstAtOrAfter(0, 0)).contains(new TimestampedOffset(10, 100, 4));
        assertThat(batch.firstAtOrAfter(20, 0)).contains(new TimestampedOffset(30, 101, 4));
        assertThat(batch.firstAtOrAfter(40, 0)).contains(new TimestampedOffset(40, 103, 4));
        assertThat(batch.firstAtOrAfter(41, 0)).isEmpty();
        assertThat(batch.firstAtOrAfter(0, 101)).contains(new TimestampedOffset(30, 101, 4));

        batch.stampAppendTime(35);
        assertThat(batch.firstAtOrAfter(20, 0)).contains(new TimestampedOffset(35, 100, 4));
        assertThat(batch.firstAtOrAfter(40, 0)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void batchMayLieAcrossTheDirectPiecesOfAComposite(CompressionType compression) {
        RecordBatch whole = withTimestamps(compression, 10, 30, 20);
        ByteBuf bytes = whole.bytes();
        ByteBuf[] pieces = new ByteBuf[bytes.readableBytes()];
        for (int i = 0; i < pieces.length; i++) {
            pieces[i] = Unpooled.directBuffer(1).writeByte(bytes.getByte(i));
        }
        ByteBuf scattered = Unpooled.wrappedBuffer(pieces);

        assertThat(Batches.validate(scattered, Batches.LENIENT)).isEmpty();
        assertThat(RecordBatch.at(scattered, 0).records()).isEqualTo(whole.records());
        scattered.release();
    }
}
