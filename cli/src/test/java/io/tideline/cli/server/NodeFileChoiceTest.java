package io.tideline.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeFileChoiceTest {
    @TempDir
    Path here;

    @Test
    void fileInTheWorkingFolderIsUsedOnceItIsThere() throws IOException {
        assertThat(NodeFileChoice.of(null, here)).isNull();

        Path file = Files.createFile(here.resolve("node.properties"));

        assertThat(NodeFileChoice.of(null, here)).isEqualTo(file);
    }

    @Test
    void brokenLinkDoesNotMeanDefaults() throws IOException {
        Path link = Files.createSymbolicLink(here.resolve("node.properties"), Path.of("unmounted"));

        assertThat(NodeFileChoice.of(null, here)).isEqualTo(link);
    }

    @Test
    void argumentOutweighsTheWorkingFolderEvenIfItLeadsNowhere() throws IOException {
        Files.createFile(here.resolve("node.properties"));
        Path empty = Files.createDirectory(here.resolve("empty"));

        assertThat(NodeFileChoice.of(empty, here)).isEqualTo(empty.resolve("node.properties"));
        assertThat(NodeFileChoice.of(here.resolve("typo"), here)).isEqualTo(here.resolve("typo"));
    }
}
