package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.protocol.ArgumentChecks;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Turns bytes into keys or values. It is called on the thread that polls, and never for null.
 *
 * @param <T> what it gives
 * @see ContextualDeserializer
 * @see JacksonJson
 */
@FunctionalInterface
public interface Deserializer<T> {
    /** Whatever this throws becomes the cause of an {@link UnreadableRecordException}. The array may be kept. */
    T deserialize(byte[] bytes) throws Exception;

    /** Passes bytes through. */
    static Deserializer<byte[]> bytes() {
        return bytes -> bytes;
    }

    /** Reads UTF-8, and refuses anything else, so that no record is silently altered. */
    static Deserializer<String> string() {
        return bytes -> UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    }

    /** Reads exactly two bytes. All numbers are big-endian, as with Kafka's deserializers. */
    static Deserializer<Short> int16() {
        return bytes -> exactly(Short.BYTES, bytes).getShort();
    }

    /** Reads exactly four bytes. */
    static Deserializer<Integer> int32() {
        return bytes -> exactly(Integer.BYTES, bytes).getInt();
    }

    /** Reads exactly eight bytes. */
    static Deserializer<Long> int64() {
        return bytes -> exactly(Long.BYTES, bytes).getLong();
    }

    /** Reads the four bytes of IEEE 754. */
    static Deserializer<Float> float32() {
        return bytes -> exactly(Float.BYTES, bytes).getFloat();
    }

    /** Reads the eight bytes of IEEE 754. */
    static Deserializer<Double> float64() {
        return bytes -> exactly(Double.BYTES, bytes).getDouble();
    }

    /** Reads the usual 36 characters, in either case. */
    static Deserializer<UUID> uuid() {
        return bytes -> {
            String text = UTF_8.decode(exactly(36, bytes)).toString();
            UUID id = UUID.fromString(text);
            // The parser also takes signs, and groups of other lengths, which it cuts.
            ArgumentChecks.require(id.toString().equalsIgnoreCase(text), "It is not a UUID in the usual form");
            return id;
        };
    }

    private static ByteBuffer exactly(int length, byte[] bytes) {
        if (bytes.length != length) {
            throw new IllegalArgumentException("It has %s bytes, and this type has %s".formatted(bytes.length, length));
        }
        return ByteBuffer.wrap(bytes);
    }
}
