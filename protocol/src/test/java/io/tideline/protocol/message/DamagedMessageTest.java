package io.tideline.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.tideline.protocol.Damage;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DamagedMessageTest {
    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void truncatedMessageIsMalformed(MessageVersion codec) {
        Random random = new Random(1);
        for (int round = 0; round < 30; round++) {
            byte[] frame = codec.kafkaWrite(codec.kafkaRandom(new RandomMessages(random, true)));
            int kept = round % 2 == 0 ? random.nextInt(frame.length) : frame.length - 1;

            assertThatThrownBy(() -> codec.read(Unpooled.wrappedBuffer(frame, 0, kept)))
                    .isInstanceOf(MalformedException.class);
        }
    }

    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void damagedMessageIsMalformedOrAnotherValidMessage(MessageVersion codec) {
        Random random = new Random(2);
        int refused = 0;
        for (int round = 0; round < 100; round++) {
            byte[] frame = codec.kafkaWrite(codec.kafkaRandom(new RandomMessages(random, true)));
            Message message;
            try {
                message = codec.read(Unpooled.wrappedBuffer(Damage.scramble(frame, 0, random)));
            } catch (MalformedException e) {
                refused++;
                continue;
            }
            assertThat(codec.read(Unpooled.wrappedBuffer(codec.write(message)))).isEqualTo(message);
        }
        assertThat(refused).isLessThan(100);
    }
}
