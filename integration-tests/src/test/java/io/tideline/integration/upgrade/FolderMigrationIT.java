package io.tideline.integration.upgrade;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.MixedReleases;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** One node, so that no replica can make up for what its own folder loses. */
@Slow
@TidelineOnly("The folder's format is Tideline's own")
@ExtendWith(WorkspaceExtension.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class FolderMigrationIT {
    private final MixedReleases releases = new MixedReleases(node -> Map.of(), List.of());

    @BeforeAll
    static void requireHistory() {
        Prerequisites.requirePreviousRelease();
    }

    @Test
    void folderOfAKilledNodeOpensWhole(Workspace workspace) {
        Cluster cluster = Cluster.start(releases, ClusterSpec.ofNodes(1), workspace);
        RecordingWriter writer = writeUntil(cluster, cluster.node(1)::kill);

        releases.setUpgraded(cluster.node(1), true);

        assertWhole(cluster, writer);
        assertThat(cluster.node(1).process().output()).anyMatch(line -> line.contains("from format 1 to 2"));
    }

    /** Each cut strikes a first start on the same old folder, when one more of its files has changed than at the last. */
    @Test
    void powerCutsDuringTheFirstStartLoseNothing(Workspace workspace) throws IOException {
        Prerequisites.requireLoopDisks();
        Cluster cluster = Cluster.start(releases, ClusterSpec.ofNodes(1).withLoopDisks(), workspace);
        ClusterNode node = cluster.node(1);
        Path folder = node.layout().disk();
        RecordingWriter writer = writeUntil(cluster, cluster::cutPower);
        Path original = workspace.root().resolve("original");
        Programs.run("cp", "-a", "--sparse=always", folder.toString(), original.toString());
        releases.setUpgraded(node, true);

        int cuts = 0;
        for (boolean wasReady = false; !wasReady; cuts++) {
            Folders.empty(folder);
            Programs.run("cp", "-a", original + "/.", folder.toString());
            cluster.syncDisks();
            Map<Path, Long> before = timesIn(folder);
            int changes = cuts + 1;
            node.revive();
            waitFor(changes + " files to change")
                    .pollInterval(Duration.ofMillis(1))
                    .ignoreException(UncheckedIOException.class)
                    .until(() -> isReady(node)
                            || timesIn(folder).entrySet().stream()
                                            .filter(file -> !file.getValue().equals(before.get(file.getKey())))
                                            .count()
                                    >= changes);
            node.freeze();
            wasReady = isReady(node);
            cluster.cutPower();

            assertWhole(cluster, writer);
            node.kill();
        }
        assertThat(cuts)
                .as("cuts, of which all but the last came before the node was ready")
                .isGreaterThan(2);
    }

    private static RecordingWriter writeUntil(Cluster cluster, Runnable end) {
        cluster.topics().create(Requests.topic("orders", 3, 1));
        RecordingWriter writer = new RecordingWriter(cluster.bootstrapServers(), "orders");
        try (writer) {
            writer.writeSteadily(2000);
            writer.awaitProgress(4000);
            end.run();
        }
        return writer;
    }

    private static void assertWhole(Cluster cluster, RecordingWriter writer) {
        cluster.heal();
        cluster.topics().awaitFullIsr("orders");
        writer.readBack().assertIntact();
    }

    private static boolean isReady(ClusterNode node) {
        return node.process().output().stream().anyMatch(line -> line.contains("is ready for clients"));
    }

    private static Map<Path, Long> timesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .collect(
                            Collectors.toMap(file -> file, file -> file.toFile().lastModified()));
        }
    }
}
