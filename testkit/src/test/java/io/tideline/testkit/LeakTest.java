package io.tideline.testkit;

import static io.tideline.testkit.Workload.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class LeakTest {
    /** Those of the test's own tools, and the timers that Ratis keeps in a static field for the whole JVM. */
    private static final Pattern NOT_THE_CLUSTERS = Pattern.compile("ForkJoinPool.*|awaitility.*|timer\\d+");

    @Test
    void clusterClosedAmidFaultsLeavesNoThreadPortOrFile() throws IOException {
        Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
        // The JDK keeps one socket for good once it has used any.
        new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).close();
        Set<String> socketsBefore = openFiles("socket:");
        Path folder;
        try (TestCluster cluster = TestCluster.builder().start()) {
            folder = cluster.dataFolder(1).getParent();
            try (Workload workload = new Workload(cluster, 3)) {
                workload.write();
                cluster.restart(1);
                cluster.awaitFullIsr(Workload.TOPIC);
                cluster.hangDisk(1);
                cluster.pause(2);
                cluster.isolate(3);
                IntStream.range(0, 3).forEach(workload::send);
                eventually(() -> assertThat(workload.retries()).isPositive());
            }
        }

        assertThat(folder).doesNotExist();
        assertThat(openFiles(folder.toString())).isEmpty();
        eventually(() -> assertThat(openFiles("socket:")).isSubsetOf(socketsBefore));
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !threadsBefore.contains(thread))
                .extracting(Thread::getName)
                .filteredOn(name -> !NOT_THE_CLUSTERS.matcher(name).matches())
                .isEmpty());
    }

    /** None where there is no {@code /proc}. */
    private static Set<String> openFiles(String prefix) throws IOException {
        Set<String> open = new HashSet<>();
        for (File descriptor : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
            try {
                open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
            } catch (NoSuchFileException closedMeanwhile) {
                // Such as the one that listed the folder.
            }
        }
        open.removeIf(target -> !target.startsWith(prefix));
        return open;
    }
}
