package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Turns keys or values into bytes. It is called on the threads that send, and never for null.
 *
 * @param <T> what it takes
 * @see ContextualSerializer
 * @see JacksonJson
 */
@FunctionalInterface
public interface Serializer<T> {
    /** Whatever this throws fails the one record. The producer has copied the array by the time {@code send} returns. */
    byte[] serialize(T value) throws Exception;

    /** Passes bytes through. */
    static Serializer<byte[]> bytes() {
        return bytes -> bytes;
    }

    /** Writes UTF-8. */
    static Serializer<String> string() {
        return text -> text.getBytes(UTF_8);
    }

    /** Writes two bytes. All numbers are big-endian, as with Kafka's serializers. */
    static Serializer<Short> int16() {
        return number -> ByteBuffer.allocate(Short.BYTES).putShort(number).array();
    }

    /** Writes four bytes. */
    static Serializer<Integer> int32() {
        return number -> ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    /** Writes eight bytes. */
    static Serializer<Long> int64() {
        return number -> ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /** Writes the four bytes of IEEE 754. */
    static Serializer<Float> float32() {
        return number -> ByteBuffer.allocate(Float.BYTES).putFloat(number).array();
    }

    /** Writes the eight bytes of IEEE 754. */
    static Serializer<Double> float64() {
        return number -> ByteBuffer.allocate(Double.BYTES).putDouble(number).array();
    }

    /** Writes the usual 36 characters, as Kafka's serializer does. */
    static Serializer<UUID> uuid() {
        return id -> id.toString().getBytes(UTF_8);
    }
}
