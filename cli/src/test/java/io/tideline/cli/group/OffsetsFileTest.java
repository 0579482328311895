package io.tideline.cli.group;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.client.CommittedOffset;
import io.tideline.client.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetsFileTest {
    private static final String CLEAN = "007,0,1200\ntopic,1,9007199254740993\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                CLEAN,
                CLEAN + CLEAN,
                "\uFEFFsep=;\r\nTopic;Partition;Offset\r\n007;0;1200\r\n;;\r\ntopic;1;9007199254740993;;",
                "# before the move\n\n\"topic\", \"1\", \"9007199254740993\"\r 007\t0.0\t1200\u00a0",
                "topic,partition,offset,note\n007,0,1200,\ntopic,1,9007199254740993,late\n",
                "offset,note,partition,topic\n1200,,0,007\n9007199254740993,late,1,topic\n"
            })
    void fileGivesTheSameOffsetsHoweverItWasSaved(String saved) throws IOException {
        assertThat(OffsetsFile.toText(read(saved))).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            orders,1           | it has 2 fields
            orders,1,1,200     | it has 4 fields
            orders,,5          | the partition is ''
            orders;1;1,200     | the offset is '1,200'
            orders,1,5.000     | the offset is '5.000'
            orders,1,1.2E+11   | the offset is '1.2E+11'
            orders,1,-1        | the offset is '-1'
            orders,3000000000,1 | the partition is '3000000000'
            my orders,1,5      | no topic's name
            orders,0,6         | line 1 gives orders-0 another offset
            [{"topic":"orders"}] | this is JSON
            """)
    void badLineGetsOneSentenceWithItsPlace(String line, String explanation) {
        assertThatThrownBy(() -> read("orders,0,5\n" + line))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContainingAll("offsets.csv, line 2: ", explanation);
    }

    @Test
    void fileThatIsEmptyHugeOrInAnotherEncodingIsRefused() throws IOException {
        assertThatThrownBy(() -> read("topic,partition,offset\n")).hasMessageContaining("has no line");
        assertThatThrownBy(() -> read("\n".repeat((16 << 20) + 1))).hasMessageContaining("larger than the 16.0 MiB");
        Path wide = Files.writeString(folder.resolve("wide.csv"), CLEAN, UTF_16);
        assertThatThrownBy(() -> OffsetsFile.read(wide)).hasMessageContaining("save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1.50", "a,b;c\t\"d\" \r\n#é+%", "metadata="})
    void metadataComesBackAsItWas(String metadata) throws IOException {
        Map<TopicPartition, CommittedOffset> offsets =
                Map.of(new TopicPartition("orders", 0), new CommittedOffset(7, metadata));

        assertThat(read(OffsetsFile.toText(offsets))).isEqualTo(offsets);
        assertThat(read("topic,partition,offset\n" + OffsetsFile.toText(offsets)))
                .isEqualTo(offsets);
    }

    @Test
    void metadataThatIsNotEncodedIsRefused() {
        assertThatThrownBy(() -> read("orders,0,7,metadata=100%")).hasMessageContainingAll("line 1", "%25");
    }

    private Map<TopicPartition, CommittedOffset> read(String text) throws IOException {
        Map<TopicPartition, CommittedOffset> offsets = new TreeMap<>();
        OffsetsFile.read(Files.writeString(folder.resolve("offsets.csv"), text))
                .forEach((partition, entry) -> offsets.put(partition, entry.commit()));
        return offsets;
    }
}
