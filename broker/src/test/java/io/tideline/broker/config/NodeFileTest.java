package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.StartupException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeFileTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "node.id=2\nlog.dirs=my data/2\n",
                "node.id=2\r\nlog.dirs=my data/2\r\n",
                "node.id=2\rlog.dirs=my data/2",
                "\uFEFFnode.id=2\nlog.dirs=my data/2",
                "\uFEFF# The second node\n\n! of three\nnode.id=2\nlog.dirs=my data/2",
                "  node.id = 2\t\n\tlog.dirs :  my data/2 \u00A0\n",
                "node.id=2\nlog.dirs=my data/2\nnode.id=2\n"
            })
    void readsTheSameHoweverItWasSaved(String text) throws IOException {
        NodeConfig config = NodeConfig.load(write(text));

        assertThat(config.nodeId()).isEqualTo(2);
        assertThat(config.dataFolder()).isEqualTo(folder.resolve("my data/2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/srv/données/数据", "/home/o'neil/C#/data", "a=b:c"})
    void keepsUnusualPathsAsWritten(String path) throws IOException {
        Path file = write("log.dirs=" + path);

        assertThat(NodeFile.parse(NodeFile.read(file), file))
                .extracting(Assignment::text)
                .containsExactly(path);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            log.dirs=data\\new         | backslash
            log.dirs=data # fast disk  | line of its own
            log.dirs=data# fast disk   | line of its own
            log.dirs=data ; fast disk  | line of its own
            log.dirs="my data"         | quotes
            log.dirs='data'            | quotes
            log.dirs=“data”            | quotes
            """)
    void refusesAValueThatCouldMeanTwoFolders(String line, String cause) throws IOException {
        Path file = write("node.id=1\n" + line);

        assertThatThrownBy(() -> NodeConfig.load(file))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(file + ", line 2", line, cause);
    }

    @Test
    void contradictionNamesBothLines() throws IOException {
        Path file = write("node.id=1\n\nnode.id=2\n");

        assertThatThrownBy(() -> NodeConfig.load(file))
                .hasMessage(
                        "Cannot use 'node.id=2' (%s, line 3): it is already set to '1' (%s, line 1), so remove one of the two.",
                        file, file);
    }

    @Test
    void lineThatAssignsNothingIsRefused() throws IOException {
        Path file = write("[node]\n");

        assertThatThrownBy(() -> NodeConfig.load(file)).hasMessageContainingAll("line 1", "KEY=VALUE");
    }

    @ParameterizedTest
    @CsvSource({"UTF-16,data", "UTF-16LE,data", "ISO-8859-1,données"})
    void otherEncodingsAreNamedAsTheCause(String encoding, String path) throws IOException {
        Path file = Files.writeString(folder.resolve("node.properties"), "log.dirs=" + path, Charset.forName(encoding));

        assertThatThrownBy(() -> NodeConfig.load(file)).hasMessageContainingAll(file.toString(), "save it as UTF-8");
    }

    @Test
    void missingFileAndFolderAreRefused() {
        assertThatThrownBy(() -> NodeConfig.load(folder.resolve("absent")))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("absent", "no such file");
        assertThatThrownBy(() -> NodeConfig.load(folder))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(folder.toString());
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("node.properties"), text);
    }
}
