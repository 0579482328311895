package io.tideline.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.config.NodeConfig;
import io.tideline.cli.server.NodeLog;
import io.tideline.cli.server.SupervisorLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A shell script plays the node. */
@Timeout(30)
class NodeProcessTest {
    @TempDir
    Path folder;

    @Test
    void nodeReportsReadyAndStopsWhenItIsAsked() throws Exception {
        SupervisedNode child = start("echo \"$@\"; echo " + SupervisorLink.READY + " >&2; read -r _; exit 0");
        child.ready().get();

        child.stop();

        assertThat(child.exit().get()).isEqualTo(new SupervisedNode.Exit(0, null));
        assertThat(folder.resolve("node.log")).hasContent("server --supervised " + folder.resolve("node.properties"));
    }

    @Test
    void refusalIsToldApartFromTheJvmsOwnWords() throws Exception {
        SupervisedNode child =
                start("printf '%s\\n' 'Picked up options' '" + SupervisorLink.REFUSED + "No room.' >&2; exit 1");

        assertThat(child.exit().get()).isEqualTo(new SupervisedNode.Exit(1, "No room."));
        assertThat(child.ready()).isNotDone();
        assertThat(folder.resolve("node.log")).hasContent("Picked up options\nNo room.");
    }

    @Test
    void logIsRotatedWhileTheNodeRunsAndIsWholeAtItsExit() throws Exception {
        String older = "x".repeat((int) NodeLog.MAX_FILE_BYTES - 100) + "\n";
        Files.writeString(folder.resolve("node.log"), older);

        start("seq 1000").exit().get();

        String rotated = Files.readString(folder.resolve("node.log.1"));
        assertThat(rotated.length()).isBetween(older.length() + 1, (int) NodeLog.MAX_FILE_BYTES);
        assertThat((rotated.substring(older.length()) + Files.readString(folder.resolve("node.log"))).lines())
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 1000)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void killedNodeExitsWithItsSignal() throws Exception {
        SupervisedNode child = start("read -r _");

        child.kill();

        assertThat(child.exit().get().status()).isEqualTo(128 + 9);
    }

    private SupervisedNode start(String script) throws IOException {
        Path launcher = Files.writeString(folder.resolve("launcher"), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwx------"));
        return NodeProcess.start(launcher, new LocalNode(new NodeHome(folder), NodeConfig.of(Map.of())));
    }
}
