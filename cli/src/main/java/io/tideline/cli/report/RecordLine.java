package io.tideline.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.client.ReceivedRecord;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One record as a line of JSON. What is not UTF-8 is given in base64, under a name that says so. */
public final class RecordLine {
    private RecordLine() {}

    public static byte[] of(ReceivedRecord<byte[], byte[]> record) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("topic", record.topic());
        fields.put("partition", record.partition());
        fields.put("offset", record.offset());
        fields.put("timestamp", record.timestampMillis());
        put(fields, "key", record.key());
        put(fields, "value", record.value());
        fields.put(
                "headers",
                record.headers().stream()
                        .map(header -> {
                            Map<String, @Nullable Object> one = new LinkedHashMap<>();
                            one.put("name", header.name());
                            put(one, "value", header.value());
                            return one;
                        })
                        .toList());
        return Json.line(fields);
    }

    private static void put(Map<String, @Nullable Object> fields, String name, byte @Nullable [] bytes) {
        try {
            fields.put(
                    name,
                    bytes == null
                            ? null
                            : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException binary) {
            fields.put(name + "Base64", Base64.getEncoder().encodeToString(bytes));
        }
    }
}
