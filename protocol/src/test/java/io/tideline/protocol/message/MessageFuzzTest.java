package io.tideline.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.Corpus;
import io.tideline.protocol.Damage;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An input is two bytes that choose an API, a direction and a version, and then a frame. */
public class MessageFuzzTest {
    private static final List<MessageVersion> CODECS = MessageVersion.all();

    public static void fuzzerInitialize() throws IOException {
        Random random = new Random(1);
        List<byte[]> inputs = new ArrayList<>();
        for (int choice = 0; choice < CODECS.size(); choice++) {
            byte[] frame = validFrame(CODECS.get(choice), random);
            inputs.add(ByteBuffer.allocate(Short.BYTES + frame.length)
                    .putShort((short) choice)
                    .put(frame)
                    .array());
        }
        Corpus.write(inputs);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        ByteBuf in = Unpooled.wrappedBuffer(input);
        if (in.isReadable(Short.BYTES)) {
            isAccepted(CODECS.get(in.readUnsignedShort() % CODECS.size()), in);
        }
    }

    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void truncatedMessageIsMalformed(MessageVersion codec) {
        Random random = new Random(1);
        for (int round = 0; round < 30; round++) {
            byte[] frame = validFrame(codec, random);
            int kept = round % 2 == 0 ? random.nextInt(frame.length) : frame.length - 1;

            assertThatThrownBy(() -> codec.read(Unpooled.wrappedBuffer(frame, 0, kept)))
                    .isInstanceOf(MalformedException.class);
        }
    }

    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void damagedMessageIsMalformedOrAnotherValidMessage(MessageVersion codec) {
        int refused = 0;
        int seeds = Integer.getInteger("seeds", 100);
        for (int seed = 0; seed < seeds; seed++) {
            Random random = new Random(seed);
            byte[] frame = Damage.scramble(validFrame(codec, random), 0, random);
            refused +=
                    assertDoesNotThrow(() -> isAccepted(codec, Unpooled.wrappedBuffer(frame)), "seed " + seed) ? 0 : 1;
        }
        assertThat(refused).isLessThan(seeds);
    }

    private static boolean isAccepted(MessageVersion codec, ByteBuf frame) {
        Message message;
        try {
            message = codec.read(frame);
        } catch (MalformedException refused) {
            return false;
        }
        byte[] written = codec.write(message);
        ByteBuf again = Unpooled.wrappedBuffer(written);
        assertThat(codec.read(again)).as("%s", codec).isEqualTo(message);
        assertThat(again.readableBytes()).as("bytes left of %s", codec).isZero();
        assertDoesNotThrow(() -> codec.kafkaRead(written), codec::toString);
        return true;
    }

    private static byte[] validFrame(MessageVersion codec, Random random) {
        return codec.kafkaWrite(codec.kafkaRandom(new RandomMessages(random, true)));
    }
}
