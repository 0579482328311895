package io.tideline.client;

import java.util.List;

/**
 * A serializer that sees the record's topic and headers, as that of a schema registry needs to.
 *
 * @param <T> what it takes
 */
@FunctionalInterface
public interface ContextualSerializer<T> extends Serializer<T> {
    /**
     * As {@link Serializer#serialize}. The key is serialized before the value.
     *
     * @param headers may be changed during the call, and the record is sent with the result
     */
    byte[] serialize(String topic, List<Header> headers, T value) throws Exception;

    /** A producer never calls this. */
    @Override
    @SuppressWarnings(
            "FunctionalInterfaceMethodChanged") // No topic would be right, and a made-up one could pick a wrong schema.
    default byte[] serialize(T value) throws Exception {
        throw new UnsupportedOperationException("This serializer needs the record's topic and headers.");
    }
}
