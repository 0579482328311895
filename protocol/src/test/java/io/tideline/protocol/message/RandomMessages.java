package io.tideline.protocol.message;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Makes up message bodies from Kafka's own description of a version, so that they owe nothing to our generator. */
final class RandomMessages {
    private static final int[] CODE_POINTS = "az-_.09 é€🌊".codePoints().toArray();
    private static final int UNKNOWN_TAG = 1000;

    private final Random random;
    private final boolean unknownTags;

    RandomMessages(Random random, boolean unknownTags) {
        this.random = random;
        this.unknownTags = unknownTags;
    }

    ByteBuffer next(Schema schema) {
        Struct struct = struct(schema);
        ByteBuffer bytes = ByteBuffer.allocate(struct.sizeOf());
        struct.writeTo(bytes);
        return bytes.flip();
    }

    private Struct struct(Schema schema) {
        Struct struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            struct.set(field, value(field.def.type));
        }
        return struct;
    }

    private Object value(Type type) {
        if (type.isNullable() && random.nextInt(4) == 0) {
            return null;
        }
        if (type instanceof Schema schema) {
            return struct(schema);
        }
        if (type instanceof TaggedFields tagged) {
            return taggedFields(tagged);
        }
        if (type.isArray()) {
            Type element = type.arrayElementType().orElseThrow();
            return Stream.generate(() -> value(element))
                    .limit(random.nextInt(4))
                    .toArray();
        }
        return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
            case "BOOLEAN" -> random.nextBoolean();
            case "INT8" -> (byte) number();
            case "INT16" -> (short) number();
            case "UINT16" -> (int) number() & 0xFFFF;
            case "INT32" -> (int) number();
            case "INT64" -> number();
            case "FLOAT64" -> random.nextDouble();
            case "UUID" -> new Uuid(number(), number());
            case "STRING" -> string();
            case "BYTES" -> ByteBuffer.wrap(bytes(200));
            case "RECORDS" -> MemoryRecords.readableRecords(ByteBuffer.wrap(bytes(random.nextBoolean() ? 3 : 9000)));
            default -> throw new AssertionError("No values for " + type);
        };
    }

    private Map<Integer, Object> taggedFields(TaggedFields tagged) {
        Map<Integer, Object> values = new TreeMap<>();
        new TreeMap<>(tagged.fields()).forEach((tag, field) -> {
            if (random.nextBoolean()) {
                values.put(tag, value(field.type));
            }
        });
        if (unknownTags && random.nextBoolean()) {
            values.put(UNKNOWN_TAG, new RawTaggedField(UNKNOWN_TAG, bytes(200)));
        }
        return values;
    }

    /** Often 0 or -1, which are the defaults that keep a tagged field off the wire. */
    private long number() {
        return random.nextInt(3) == 0 ? -random.nextInt(2) : random.nextLong();
    }

    private String string() {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(random.nextInt(8) == 0 ? 150 : 6), 0, CODE_POINTS.length)
                .forEach(index -> text.appendCodePoint(CODE_POINTS[index]));
        return text.toString();
    }

    private byte[] bytes(int bound) {
        byte[] bytes = new byte[random.nextInt(bound)];
        random.nextBytes(bytes);
        return bytes;
    }
}
