package io.tideline.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds every generated message, at every version, against Kafka's own codec. */
class KafkaCodecTest {
    private static final int SEEDS = 30;

    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void readsWhatKafkaWritesAndSkipsUnknownTags(MessageVersion codec) throws ReflectiveOperationException {
        for (int seed = 0; seed < SEEDS; seed++) {
            ApiMessage theirs = codec.kafkaRandom(new RandomMessages(new Random(seed), true));
            ByteBuf frame = Unpooled.wrappedBuffer(codec.kafkaWrite(theirs));

            assertSameValue("seed " + seed, codec.read(frame), theirs);
            assertThat(frame.readableBytes()).as("bytes left, seed %d", seed).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("io.tideline.protocol.message.MessageVersion#all")
    void writesWhatKafkaWritesAndReads(MessageVersion codec) {
        for (int seed = 0; seed < SEEDS; seed++) {
            ApiMessage theirs = codec.kafkaRandom(new RandomMessages(new Random(seed), false));
            byte[] theirFrame = codec.kafkaWrite(theirs);

            byte[] ourFrame = codec.write(codec.read(Unpooled.wrappedBuffer(theirFrame)));

            assertThat(ourFrame).as("seed %d", seed).isEqualTo(theirFrame);
            assertThat(codec.kafkaRead(ourFrame)).as("seed %d", seed).isEqualTo(theirs);
        }
    }

    @Test
    void rangesStartWhereKafkasDo() {
        for (Api<?, ?> api : MessageVersion.kafkasApis()) {
            ApiMessageType theirs = ApiMessageType.fromApiKey(api.key());
            assertThat(api.name()).isEqualTo(theirs.name);
            assertThat(api.minVersion()).isEqualTo(theirs.lowestSupportedVersion());
            assertThat(api.advertisedMinVersion()).isEqualTo(api.equals(Apis.PRODUCE) ? 0 : api.minVersion());
        }
    }

    /** Compares by field name. A field that the version lacks is compared too, which tests the defaults. */
    private static void assertSameValue(String path, Object ours, Object theirs) throws ReflectiveOperationException {
        if (ours instanceof Message) {
            for (RecordComponent field : ours.getClass().getRecordComponents()) {
                Object theirField = theirs.getClass().getMethod(field.getName()).invoke(theirs);
                assertSameValue(
                        path + "." + field.getName(), field.getAccessor().invoke(ours), theirField);
            }
        } else if (ours instanceof List<?> list) {
            assertThat(list).as(path).hasSameSizeAs((Collection<?>) theirs);
            Iterator<?> theirElements = ((Collection<?>) theirs).iterator();
            for (Object element : list) {
                assertSameValue(path + "[]", element, theirElements.next());
            }
        } else {
            assertThat(ours).as(path).isEqualTo(inOurTypes(theirs));
        }
    }

    private static Object inOurTypes(Object theirs) {
        if (theirs instanceof Uuid id) {
            return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
        }
        if (theirs instanceof MemoryRecords records) {
            return Unpooled.wrappedBuffer(records.buffer());
        }
        return theirs instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : theirs;
    }
}
