package io.tideline.cli.consume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class RecordFilterTest {
    private static final List<ReceivedRecord<byte[], byte[]>> RECORDS = List.of(
            record(0, "k1", "café a.c", Header.of("h", "x=y")),
            record(1, "k10", "abc", new Header("h", null)),
            record(2, "", "", Header.of("h", "other"), Header.of("h", "")),
            record(3, null, null));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --key k1                    | [0]
            --key=                      | [2]
            --key-regex ^k1             | [0, 1]
            --contains a.c              | [0]
            --contains é                | [0]
            --value-regex a.c           | [0, 1]
            --value-regex .*            | [0, 1, 2]
            --header h                  | [0, 1, 2]
            --header h=x=y              | [0]
            --header h= --header h=other | [2]
            --key-regex k --contains b  | [1]
            """)
    void recordHasToMeetEveryOption(String options, String offsets) {
        assertThat(RECORDS.stream()
                        .filter(record -> accepts(options, record))
                        .map(ReceivedRecord::offset)
                        .toList())
                .hasToString(offsets);
    }

    @Test
    void expressionThatOverflowsTheStackGetsASentence() {
        assertThatThrownBy(() -> accepts("--value-regex (a|b)*c", record(7, null, "ab".repeat(500_000))))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining("offset 7 of t-0");
    }

    private static boolean accepts(String options, ReceivedRecord<byte[], byte[]> record) {
        return CommandLine.populateCommand(new RecordFilter(), options.split(" ", -1)).conditions().stream()
                .allMatch(condition -> condition.test(record));
    }

    private static ReceivedRecord<byte[], byte[]> record(long offset, String key, String value, Header... headers) {
        return new ReceivedRecord<>(
                new TopicPartition("t", 0),
                offset,
                0,
                key == null ? null : key.getBytes(UTF_8),
                value == null ? null : value.getBytes(UTF_8),
                List.of(headers));
    }
}
