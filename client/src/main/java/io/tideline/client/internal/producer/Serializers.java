package io.tideline.client.internal.producer;

import io.tideline.client.ContextualSerializer;
import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Serializer;
import io.tideline.client.TidelineException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What turns one type of record into bytes. */
public final class Serializers<K, V> {
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final boolean seeHeaders;

    public Serializers(Serializer<K> keys, Serializer<V> values) {
        this.keys = Objects.requireNonNull(keys, "keys");
        this.values = Objects.requireNonNull(values, "values");
        this.seeHeaders = keys instanceof ContextualSerializer || values instanceof ContextualSerializer;
    }

    /** If so, they need a list that they can change. */
    boolean seeHeaders() {
        return seeHeaders;
    }

    byte @Nullable [] keyOf(OutgoingRecord<K, V> record, List<Header> headers) {
        return serialize(keys, record.topic(), headers, record.key(), "key");
    }

    byte @Nullable [] valueOf(OutgoingRecord<K, V> record, List<Header> headers) {
        return serialize(values, record.topic(), headers, record.value(), "value");
    }

    private <T> byte @Nullable [] serialize(
            Serializer<T> serializer, String topic, List<Header> headers, @Nullable T content, String what) {
        if (content == null) {
            return null;
        }
        try {
            // The flag comes first because the JVM does not remember that a class lacks an interface.
            return seeHeaders && serializer instanceof ContextualSerializer<T> contextual
                    ? contextual.serialize(topic, headers, content)
                    : serializer.serialize(content);
        } catch (Exception e) {
            throw new TidelineException("Cannot serialize the record's %s: %s.".formatted(what, e), e);
        }
    }
}
