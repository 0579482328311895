package io.tideline.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * Turns bytes into keys or values. It is called on the thread that polls, and never for null.
 *
 * @param <T> what it gives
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
}
