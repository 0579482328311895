package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.Node;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.machine.Machine;
import io.tideline.console.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One story, as starting nodes is what takes the time. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VoterCommandTest {
    @TempDir
    Path root;

    private final int[] ports = freePorts();

    @Test
    void secondVoterIsAddedAndThenLostForGood() throws IOException {
        String bootstrap = "--bootstrap-server=127.0.0.1:" + ports[0];
        String file = fileOf(1).toString();
        assertThat(run(1, "recover", file)).contains("has no data");
        try (Node first = Node.start(NodeConfig.load(fileOf(1)), Machine.REAL, Console::new);
                Node second = Node.start(NodeConfig.load(fileOf(2)), Machine.REAL, Console::new)) {
            first.ready().join();
            String line = "cluster.id=" + first.image().clusterId();
            Files.writeString(Path.of(file), line, StandardOpenOption.APPEND);
            second.ready().join();
            assertThat(run(0, "list", bootstrap))
                    .containsPattern("1 +controller")
                    .containsPattern("2 +observer");
            assertThat(run(1, "remove", "1", "--yes", bootstrap)).contains("it is the last one");
            // Written anew, the file lacks the line again.
            fileOf(1);
            assertThat(run(1, "add", "2", bootstrap)).contains("Add " + line + " to its settings");
            Files.writeString(Path.of(file), line, StandardOpenOption.APPEND);
            assertThat(run(0, "add", "2", bootstrap)).contains("The voters are now [1, 2].", "add or remove another");
            assertThat(run(1, "recover", file, "--accept-loss")).contains("in use");
        }

        Map<Path, Long> before = checksums();
        assertThat(run(7, "recover", file)).contains("[1, 2]", "What may be lost", "Nothing has been changed");
        assertThat(checksums()).isEqualTo(before);

        assertThat(run(0, "recover", file, "--accept-loss")).contains("now the only voter", "quorum.replaced-1");
        assertThat(run(1, "recover", file, "--accept-loss")).contains("the only voter already");
        assertThat(run(0, "recover", file, "--accept-loss", "--again")).contains("quorum.replaced-2");
        try (Node first = Node.start(NodeConfig.load(fileOf(1)), Machine.REAL, Console::new)) {
            first.ready().join();
            assertThat(run(0, "list", bootstrap)).containsPattern("2 +observer +absent");
        }
    }

    private static String run(int status, String... arguments) {
        Run run = Run.of(Stream.concat(Stream.of("voter"), Stream.of(arguments)).toArray(String[]::new));
        assertThat(run.status()).as(run::err).isEqualTo(status);
        return run.out() + run.err();
    }

    private Path fileOf(int node) throws IOException {
        int first = (node - 1) * 4;
        return Files.write(
                root.resolve(node + ".properties"),
                List.of(
                        "node.id=" + node,
                        "log.dirs=" + root.resolve("data" + node),
                        "listeners=PLAINTEXT://127.0.0.1:" + ports[first],
                        "peer.listener=127.0.0.1:" + ports[first + 1],
                        "raft.listener=127.0.0.1:" + ports[first + 2],
                        "http.listener=127.0.0.1:" + ports[first + 3],
                        "controller.quorum.voters=1@127.0.0.1:" + ports[1]));
    }

    private Map<Path, Long> checksums() throws IOException {
        Map<Path, Long> checksums = new HashMap<>();
        try (Stream<Path> tree = Files.walk(root.resolve("data1"))) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                CRC32C checksum = new CRC32C();
                try (InputStream in = new CheckedInputStream(Files.newInputStream(file), checksum)) {
                    in.transferTo(OutputStream.nullOutputStream());
                }
                checksums.put(file, checksum.getValue());
            }
        }
        return checksums;
    }

    /** Below the range from which the kernel gives ports to outgoing connections, so that they stay free. */
    private static int[] freePorts() {
        return IntStream.range(24_000, 25_000)
                .filter(VoterCommandTest::isFree)
                .limit(8)
                .toArray();
    }

    private static boolean isFree(int port) {
        try (ServerSocket trial = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return trial.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
