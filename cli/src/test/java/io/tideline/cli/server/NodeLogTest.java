package io.tideline.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeLogTest {
    private final ByteArrayOutputStream fallback = new ByteArrayOutputStream();

    @TempDir
    Path folder;

    @Test
    void filesAreBoundedAndHoldTheLatestLinesWithNoGap() throws IOException {
        write(0, 1003);

        assertThat(folder.toFile().listFiles()).hasSize(NodeLog.OLDER_FILES + 1).allMatch(file -> file.length() <= 50);
        List<String> kept = new ArrayList<>();
        for (String suffix : List.of(".4", ".3", ".2", ".1", "")) {
            kept.addAll(Files.readAllLines(folder.resolve("node.log" + suffix)));
        }
        assertThat(kept).isEqualTo(lines(960, 1003));
        assertThat(fallback.size()).isZero();
    }

    @Test
    void linesGoElsewhereWhileTheFileCannotBeRotated() throws IOException {
        write(0, 40);
        Path obstacle = Files.createDirectories(folder.resolve("node.log.4/in-the-way"));

        write(40, 43);
        Files.delete(obstacle);
        write(43, 44);

        assertThat(fallback.toString(UTF_8).lines()).isEqualTo(lines(40, 43));
        assertThat(Files.readAllLines(folder.resolve("node.log.4"))).isEqualTo(lines(0, 10));
        assertThat(folder.resolve("node.log")).hasContent("0043");
    }

    private void write(int from, int toExclusive) {
        NodeLog log = new NodeLog(folder.resolve("node.log"), 50, new PrintStream(fallback, true, UTF_8));
        lines(from, toExclusive).forEach(line -> log.append((line + "\n").getBytes(UTF_8)));
    }

    private static List<String> lines(int from, int toExclusive) {
        return IntStream.range(from, toExclusive).mapToObj("%04d"::formatted).toList();
    }
}
