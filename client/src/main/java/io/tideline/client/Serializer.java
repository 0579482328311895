package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Turns keys or values into bytes. It is called on the threads that send, and never for null.
 *
 * @param <T> what it takes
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
}
