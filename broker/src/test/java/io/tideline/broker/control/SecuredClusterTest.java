package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@EnabledOnOs(value = OS.LINUX, disabledReason = "needs several loopback addresses")
class SecuredClusterTest {
    @Test
    void clusterTakesUpTlsAndNamesAndFollowsAHostThatMoves(@TempDir Path root)
            throws IOException, InterruptedException {
        Path output = root.resolve("output");
        Process story = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djdk.net.hosts.file=" + root.resolve("hosts"),
                        "-D" + TestCluster.FIRST_PORT_PROPERTY + "=22900",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MovingHosts.class.getName(),
                        root.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = story.waitFor(2, TimeUnit.MINUTES);

            assertThat(ended && story.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
        } finally {
            story.destroyForcibly();
        }
    }
}
