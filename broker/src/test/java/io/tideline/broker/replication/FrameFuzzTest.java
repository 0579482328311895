package io.tideline.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.log.replication.ToFollower;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * An input is four bytes that size a connection's reads, and then what arrives on it. Clients and peers share the
 * reader, so each frame is also decoded as a replication message in both directions.
 */
public class FrameFuzzTest {
    private static final int READ_SIZES = 4;
    private static final int MAX_FRAME_BYTES = 20_000;
    private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > READ_SIZES) {
            messagesIn(input);
        }
    }

    @Test
    void framesDoNotDependOnReadsAndDecodeToWhatTheyEncode() {
        int messages = 0;
        for (int seed = 0; seed < Integer.getInteger("seeds", 1000); seed++) {
            byte[] input = randomInput(new Random(seed));
            messages += assertDoesNotThrow(() -> messagesIn(input), "seed " + seed);
        }
        assertThat(messages).isPositive();
    }

    private static int messagesIn(byte[] input) {
        ByteBuf stream = Unpooled.wrappedBuffer(input).skipBytes(READ_SIZES);
        UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false, true);
        FrameDecoder reader = new FrameDecoder(allocator, MAX_FRAME_BYTES);
        ByteBuf arrived = stream.duplicate().writerIndex(READ_SIZES);
        int messages = 0;
        for (int reads = 0; stream.isReadable(); reads++) {
            int root = Byte.toUnsignedInt(input[reads % READ_SIZES]);
            int size = Math.min(stream.readableBytes(), 1 + root * root / 8);
            reader.add(allocator.heapBuffer(size).writeBytes(stream, size));
            arrived.writerIndex(stream.readerIndex());
            while (startsWithFrame(arrived)) {
                ByteBuf frame = reader.poll();
                assertThat(frame).isEqualTo(arrived.readSlice(arrived.readInt()));
                messages += roundTrips(frame, ReplicationCodec::decodeToLeader, ReplicationCodec::encodeToLeader);
                messages += roundTrips(frame, ReplicationCodec::decodeToFollower, ReplicationCodec::encodeToFollower);
                frame.release();
            }
            if (startsWithBadLength(arrived)) {
                assertThatThrownBy(reader::poll).isInstanceOf(MalformedException.class);
                break;
            }
            assertThat(reader.poll()).isNull();
            assertThat(reader.queuedBytes()).isZero();
        }
        reader.discard();
        assertThat(allocator.metric().usedHeapMemory() + allocator.metric().usedDirectMemory())
                .as("bytes never released")
                .isZero();
        return messages;
    }

    private static boolean startsWithFrame(ByteBuf bytes) {
        return bytes.isReadable(Integer.BYTES)
                && !startsWithBadLength(bytes)
                && bytes.isReadable(Integer.BYTES + bytes.getInt(bytes.readerIndex()));
    }

    private static boolean startsWithBadLength(ByteBuf bytes) {
        if (!bytes.isReadable(Integer.BYTES)) {
            return false;
        }
        int length = bytes.getInt(bytes.readerIndex());
        return length < 1 || length > MAX_FRAME_BYTES;
    }

    /** One if the frame is a message, and zero if it is refused. */
    private static <T> int roundTrips(ByteBuf frame, Function<ByteBuf, T> decode, ChannelLink.Encoder<T> encode) {
        T message;
        try {
            message = decode.apply(frame.slice());
        } catch (MalformedException refused) {
            return 0;
        }
        ByteBuf encoded = Unpooled.copiedBuffer(
                encode.encode(message, HEAP, ClusterVersion.NEWEST).toArray(ByteBuf[]::new));
        assertThat(encoded.readInt()).isEqualTo(encoded.readableBytes());
        assertThat(decode.apply(encoded.slice())).isEqualTo(message);
        // Batches with no date have a shorter spelling, which is the one that is written.
        if (!(message instanceof ToFollower.Batches batches
                && batches.writtenMillis() == ToFollower.Batches.UNDATED
                && frame.getByte(frame.readerIndex()) == FrameType.DATED_BATCHES.code)) {
            assertThat(encoded).isEqualTo(frame.slice(frame.readerIndex(), encoded.readableBytes()));
        }
        return 1;
    }

    private static byte[] randomInput(Random random) {
        List<byte[]> parts = new ArrayList<>();
        parts.add(ByteBuffer.allocate(READ_SIZES)
                .putInt(random.nextInt() & (random.nextBoolean() ? 0x0F0F0F0F : -1))
                .array());
        for (int frames = 1 + random.nextInt(6); frames > 0; frames--) {
            int length = random.nextInt(20) == 0 ? MAX_FRAME_BYTES - 1 + random.nextInt(3) : 1 + random.nextInt(80);
            byte[] frame = new byte[Integer.BYTES + length];
            random.nextBytes(frame);
            int claimed = random.nextInt(10) == 0 ? random.nextInt(-2, 100) : length;
            parts.add(ByteBuffer.wrap(frame)
                    .putInt(claimed)
                    .put((byte) random.nextInt(FrameType.values().length + 2))
                    .array());
        }
        return Unpooled.copiedBuffer(parts.toArray(byte[][]::new)).array();
    }
}
