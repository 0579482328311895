package io.tideline.client;

import java.util.List;

/**
 * A deserializer that sees the record's topic and headers, as that of a schema registry needs to.
 *
 * @param <T> what it gives
 */
@FunctionalInterface
public interface ContextualDeserializer<T> extends Deserializer<T> {
    /**
     * As {@link Deserializer#deserialize}.
     *
     * @param headers cannot be changed
     */
    T deserialize(String topic, List<Header> headers, byte[] bytes) throws Exception;

    /** A consumer never calls this. */
    @Override
    @SuppressWarnings(
            "FunctionalInterfaceMethodChanged") // No topic would be right, and a made-up one could pick a wrong schema.
    default T deserialize(byte[] bytes) throws Exception {
        throw new UnsupportedOperationException("This deserializer needs the record's topic and headers.");
    }
}
