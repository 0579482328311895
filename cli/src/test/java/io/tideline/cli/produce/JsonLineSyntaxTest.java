package io.tideline.cli.produce;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.report.RecordLine;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLineSyntaxTest {
    private static final List<String> ODD_TEXT =
            List.of("\0", "\r", "\n", "\"", "\\", "\uFEFF", "\uFFFD", "\u2028", "😀", "e\u0301", "null", "007", " ");

    private final JsonLineSyntax syntax = new JsonLineSyntax();

    @Test
    void anyRecordComesBackAsItWasWritten() throws BadLine {
        for (int seed = 0; seed < Integer.getInteger("seeds", 2000); seed++) {
            Random random = new Random(seed);
            ReceivedRecord<byte[], byte[]> record = new ReceivedRecord<>(
                    new TopicPartition("t", random.nextInt(Integer.MAX_VALUE)),
                    random.nextLong(),
                    random.nextLong() >>> (1 + random.nextInt(63)),
                    bytes(random),
                    bytes(random),
                    Stream.generate(() -> new Header(text(random, 2).replace("\uFFFD", ""), bytes(random)))
                            .limit(random.nextInt(5))
                            .toList());
            byte[] line = RecordLine.of(record);

            InputRecord read = syntax.parse(Arrays.copyOf(line, line.length - 1));

            assertThat(IntStream.range(0, line.length).filter(at -> line[at] == '\n' || line[at] == '\r'))
                    .containsExactly(line.length - 1);
            assertThat(read)
                    .as("seed %s", seed)
                    .extracting("key", "value", "headers", "partition", "timestamp")
                    .containsExactly(
                            record.key(), record.value(), record.headers(), record.partition(), record.timestamp());
        }
    }

    @Test
    void largestValueFitsALineThoughEachByteIsEscaped() throws BadLine {
        byte[] zeros = new byte[Lines.MAX_LINE_BYTES >> 4];
        byte[] line = RecordLine.of(new ReceivedRecord<>(new TopicPartition("t", 0), 0, 0, null, zeros, List.of()));

        assertThat(line.length << 4).isLessThan(syntax.maxLineBytes());
        assertThat(syntax.parse(line).value()).isEqualTo(zeros);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"value\":\"v\",\"partition\":3,\"timestamp\":1700000000000}",
                "\uFEFF { \"timestamp\": 1.7e12, \"partition\": 3.0, \"value\": \"\\u0076\", \"headers\": null } \t",
                "{\"key\":null,\"valueBase64\":\"dg\",\"partition\":3,\"timestamp\":1700000000000,\"topic\":{\"a\":[]}}"
            })
    void lineGivesTheSameRecordWhicheverToolWroteIt(String line) throws BadLine {
        assertThat(syntax.parse(line.getBytes(UTF_8)))
                .extracting("key", "value", "headers", "partition", "timestamp")
                .containsExactly(null, new byte[] {'v'}, List.of(), 3, Instant.ofEpochMilli(1_700_000_000_000L));
    }

    @Test
    void blankLineIsNoRecord() throws BadLine {
        assertThat(syntax.parse(" \t".getBytes(UTF_8))).isNull();
    }

    @Test
    void headerWhoseNameHasLostBytesIsRefused() {
        assertThatThrownBy(() -> syntax.parse(
                        "{\"value\":null,\"headers\":[{\"name\":\"a\uFFFD\",\"value\":null}]}".getBytes(UTF_8)))
                .hasMessageContaining("bytes that were not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"key":"k"}                          | no 'value'
            {"vaule":"v"}                        | column 2, a record has no field 'vaule': try 'value'
            {"value":"v","customer":1}           | column 14, a record has no field 'customer'
            {"value":"v","valueBase64":"dg=="}   | column 14, the value is given a second time
            {"value":{"a":1}}                    | column 10, 'value' must be a string
            {"key":7,"value":"v"}                | column 8, 'key' must be a string
            {"valueBase64":"d g"}                | column 16, 'valueBase64' is not base64
            {"value":"\\ud83d"}                  | half of a surrogate pair
            {"value":"v","partition":-1}         | column 26, 'partition' must be a whole number
            {"value":"v","partition":2147483648} | 'partition' must be a whole number
            {"value":"v","partition":"1"}        | without quotes
            {"value":"v","timestamp":1700000.5}  | milliseconds since 1970
            {"value":"v","timestamp":1e999999999} | milliseconds since 1970
            {"value":"v","headers":{"a":"b"}}    | column 24, 'headers' must be a list
            {"value":"v","headers":["a"]}        | 'headers' must be a list
            {"value":"v","headers":[{"name":"a"}]} | a header needs
            {"value":"v"}{"value":"w"}           | from column 14
            {"value":"v"},                       | from column 14
            [{"value":"v"}]                      | an array
            {                                    | 'jq -c'
            {"value":"v                          | 'jq -c'
            {'value':'v'}                        | near column 2
            {"value":"v",}                       | near column 14
            {"value":None}                       | not valid JSON
            hello                                | not valid JSON
            "v"                                  | not a JSON object
            """)
    void badLineGetsOneSentenceWithItsPlace(String line, String explanation) {
        assertThatThrownBy(() -> syntax.parse(line.getBytes(UTF_8)))
                .isInstanceOf(BadLine.class)
                .hasMessageContaining(explanation);
    }

    @Test
    void otherEncodingsAreNamedAndNotGuessed() {
        assertThatThrownBy(() -> syntax.parse("{\"value\":\"café\"}".getBytes(ISO_8859_1)))
                .hasMessageContaining("Byte 14 is not UTF-8");
        assertThatThrownBy(() -> syntax.parse("{\"value\":\"v\"}".getBytes(UTF_16LE)))
                .hasMessageContaining("UTF-16");
    }

    private static byte[] bytes(Random random) {
        byte[] noise = new byte[random.nextInt(6)];
        random.nextBytes(noise);
        return switch (random.nextInt(5)) {
            case 0 -> null;
            case 1 -> noise;
            // A surrogate that is encoded as if it were a character.
            case 2 -> new byte[] {(byte) 0xED, (byte) 0xA0, (byte) 0x80};
            default -> text(random, 5).getBytes(UTF_8);
        };
    }

    private static String text(Random random, int bound) {
        return String.join(
                "",
                Stream.generate(() -> ODD_TEXT.get(random.nextInt(ODD_TEXT.size())))
                        .limit(random.nextInt(bound))
                        .toList());
    }
}
