package io.tideline.cli.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.tideline.cli.report.RecordLine;
import io.tideline.cli.report.Report;
import io.tideline.client.Header;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.text.Spelling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what {@link RecordLine} writes. It guesses nothing: a typo must not become a tombstone or another key. */
final class JsonLineSyntax implements LineSyntax {
    /** Room for the largest record of a text line, if each of its bytes needs an escape of six characters. */
    static final int MAX_LINE_BYTES = 100 << 20;

    private static final String BASE64 = "Base64";
    private static final String REPLACEMENT = "\uFFFD";
    private static final List<String> RECORD_FIELDS =
            List.of("key", "keyBase64", "value", "valueBase64", "headers", "partition", "timestamp", "topic", "offset");
    private static final List<String> HEADER_FIELDS = List.of("name", "value", "valueBase64");

    private final JsonFactory factory = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_LINE_BYTES)
                    .build())
            .build();

    @Override
    public int maxLineBytes() {
        return MAX_LINE_BYTES;
    }

    @Override
    public @Nullable InputRecord parse(byte[] line) throws BadLine {
        String text = decode(line);
        if (text.isBlank()) {
            return null;
        }
        try (JsonParser in = factory.createParser(text)) {
            try {
                in.nextToken();
                InputRecord record = readRecord(in);
                long end = in.currentLocation().getCharOffset();
                if (!text.substring((int) end).isBlank()) {
                    throw new BadLine(
                            "More follows the record, from column %s: put each record on a line of its own, with no comma."
                                    .formatted(end + 1));
                }
                return record;
            } catch (JsonProcessingException e) {
                long at = (e.getLocation() != null ? e.getLocation() : in.currentLocation()).getCharOffset();
                throw new BadLine(
                        at >= text.length()
                                ? "It ends in the middle of its JSON: put each record on one line, as 'jq -c' does."
                                : "It is not valid JSON near column %s, at '%s': check the quotes, commas and escapes."
                                        .formatted(at + 1, Report.excerpt(text.substring((int) Math.max(0, at)))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static InputRecord readRecord(JsonParser in) throws IOException, BadLine {
        if (!in.isExpectedStartObjectToken()) {
            throw new BadLine(
                    in.isExpectedStartArrayToken()
                            ? "It is an array: put each record on a line of its own, as \"jq -c '.[]'\" does."
                            : "It is not a JSON object, such as {\"key\":\"k\",\"value\":\"v\"}.");
        }
        byte[] key = null;
        byte[] value = null;
        List<Header> headers = List.of();
        Long partition = null;
        Long timestamp = null;
        Set<String> seen = new HashSet<>();
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            switch (enterField(in, "record", RECORD_FIELDS, seen)) {
                case "key" -> key = readBytes(in);
                case "value" -> value = readBytes(in);
                case "headers" -> headers = readHeaders(in);
                case "partition" -> partition = readNumber(in, 0, Integer.MAX_VALUE, "a whole number from 0");
                case "timestamp" ->
                    timestamp = readNumber(
                            in, RecordBatch.NO_TIMESTAMP, Long.MAX_VALUE, "a whole number of milliseconds since 1970");
                default -> in.skipChildren();
            }
        }
        if (!seen.contains("value")) {
            throw new BadLine("It has no 'value': give one, or null for a tombstone.");
        }
        return new InputRecord(
                key,
                value,
                headers,
                partition == null ? null : partition.intValue(),
                timestamp == null ? null : Instant.ofEpochMilli(timestamp));
    }

    private static List<Header> readHeaders(JsonParser in) throws IOException, BadLine {
        List<Header> headers = new ArrayList<>();
        if (in.hasToken(JsonToken.VALUE_NULL)) {
            return headers;
        }
        if (in.isExpectedStartArrayToken()) {
            while (in.nextToken() == JsonToken.START_OBJECT) {
                headers.add(readHeader(in));
            }
        }
        if (!in.hasToken(JsonToken.END_ARRAY)) {
            throw mistake(in, "'headers' must be a list such as [{\"name\":\"n\",\"value\":\"v\"}]");
        }
        return headers;
    }

    private static Header readHeader(JsonParser in) throws IOException, BadLine {
        byte[] name = null;
        byte[] value = null;
        Set<String> seen = new HashSet<>();
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            if (enterField(in, "header", HEADER_FIELDS, seen).equals("name")) {
                name = readBytes(in);
            } else {
                value = readBytes(in);
            }
        }
        if (name == null || !seen.contains("value")) {
            throw mistake(in, "a header needs a 'name', and a 'value' which may be null");
        }
        String text = new String(name, UTF_8);
        if (text.contains(REPLACEMENT)) {
            throw mistake(
                    in,
                    "a header's name has U+FFFD, which may stand for bytes that were not UTF-8 and are lost: rename the header");
        }
        return new Header(text, value);
    }

    /** Moves on to the field's value, and returns its name without the Base64 suffix. */
    private static String enterField(JsonParser in, String owner, List<String> known, Set<String> seen)
            throws IOException, BadLine {
        String name = in.currentName();
        if (!known.contains(name)) {
            throw mistake(
                    in,
                    "a %s has no field '%s': %s"
                            .formatted(
                                    owner,
                                    Report.excerpt(name),
                                    Spelling.nearest(name, known)
                                            .map("try '%s'"::formatted)
                                            .orElse("it takes " + String.join(", ", known))));
        }
        String plain = name.replace(BASE64, "");
        if (!seen.add(plain)) {
            throw mistake(in, "the %s is given a second time: remove one".formatted(plain));
        }
        in.nextToken();
        return plain;
    }

    private static byte @Nullable [] readBytes(JsonParser in) throws IOException, BadLine {
        String name = in.currentName();
        if (in.hasToken(JsonToken.VALUE_NULL)) {
            return null;
        }
        if (!in.hasToken(JsonToken.VALUE_STRING)) {
            throw mistake(in, "'%s' must be a string: put it in quotes, as jq's 'tojson' does".formatted(name));
        }
        try {
            if (name.endsWith(BASE64)) {
                return Base64.getDecoder().decode(in.getText());
            }
            ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(in.getText()));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (IllegalArgumentException e) {
            throw mistake(in, "'%s' is not base64: use the standard alphabet, with no spaces".formatted(name));
        } catch (CharacterCodingException e) {
            throw mistake(in, "'%s' has half of a surrogate pair: complete it, or use base64".formatted(name));
        }
    }

    private static @Nullable Long readNumber(JsonParser in, long least, long most, String wanted)
            throws IOException, BadLine {
        if (in.hasToken(JsonToken.VALUE_NULL)) {
            return null;
        }
        String rule = "'" + in.currentName() + "' must be " + wanted;
        if (!in.currentToken().isNumeric()) {
            throw mistake(in, rule + ", without quotes");
        }
        try {
            // Tools that have only floating point write 3.0 and 1.7e12.
            long number = in.getDecimalValue().longValueExact();
            if (number < least || number > most) {
                throw mistake(in, rule);
            }
            return number;
        } catch (ArithmeticException | NumberFormatException e) {
            throw mistake(in, rule);
        }
    }

    private static String decode(byte[] line) throws BadLine {
        ByteBuffer bytes = ByteBuffer.wrap(line);
        try {
            String text = UTF_8.newDecoder().decode(bytes).toString();
            if (text.indexOf('\0') >= 0) {
                throw new BadLine("It has a zero byte, as UTF-16 does: save the input as UTF-8.");
            }
            // Concatenated files can have a byte-order mark at the start of any line.
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new BadLine("Byte %s is not UTF-8: save the input as UTF-8.".formatted(bytes.position() + 1));
        }
    }

    private static BadLine mistake(JsonParser in, String what) {
        return new BadLine(
                "At column %s, %s.".formatted(in.currentTokenLocation().getCharOffset() + 1, what));
    }
}
