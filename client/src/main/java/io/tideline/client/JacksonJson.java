package io.tideline.client;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;

/** Keys and values as JSON in UTF-8, by the rules of your own mapper. Only this class needs Jackson 2 on the class path. */
public final class JacksonJson {
    private JacksonJson() {}

    /** Writes whatever the mapper can. */
    public static <T> Serializer<T> serializer(ObjectMapper mapper) {
        return mapper.writer()::writeValueAsBytes;
    }

    /**
     * Reads one JSON value. It refuses anything after that, which would be dropped, and what the mapper reads as null,
     * which would pass for a deletion.
     */
    public static <T> Deserializer<T> deserializer(ObjectMapper mapper, Class<T> type) {
        return readingWith(mapper.readerFor(type));
    }

    /** The same for a generic type, such as {@code new TypeReference<List<Order>>() {}}. */
    public static <T> Deserializer<T> deserializer(ObjectMapper mapper, TypeReference<T> type) {
        return readingWith(mapper.readerFor(type));
    }

    private static <T> Deserializer<T> readingWith(ObjectReader reader) {
        ObjectReader whole = reader.with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        return bytes -> {
            T value = whole.readValue(bytes);
            if (value == null) {
                throw new IllegalArgumentException("It is JSON's null, which would pass for a deletion");
            }
            return value;
        };
    }
}
