package io.tideline.broker.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.startup.StartupException;
import io.tideline.durable.CheckedFile;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.records.SnapshotHeader;
import io.tideline.protocol.version.ClusterVersion;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    @TempDir
    Path path;

    @Test
    void identityOutlivesARestart() throws IOException {
        UUID diskId;
        try (DataFolder folder = DataFolder.open(path.resolve("new/data"), 4)) {
            diskId = folder.diskId();
            folder.joinCluster("ours");
            folder.markInUse(new TermHistory.Point(40, 7));
        }

        try (DataFolder folder = DataFolder.open(path.resolve("new/data"), 4)) {
            assertThat(folder.diskId()).isEqualTo(diskId);
            assertThat(folder.clusterId()).contains("ours");
            assertThat(folder.history().incarnations()).hasSize(2).endsWith(folder.incarnation());
            assertThat(folder.history().condition()).isEqualTo(FolderHistory.Condition.UNCLEAN);
            assertThat(folder.history().lastImageVersion()).isEqualTo(40);
        }
    }

    @Test
    void freshMountPointCountsAsEmpty() throws IOException {
        Files.createDirectory(path.resolve("lost+found"));

        try (DataFolder folder = DataFolder.open(path, 1)) {
            assertThat(folder.clusterId()).isEmpty();
        }
    }

    @Test
    void lockedFolderIsRefusedUntilItIsClosed() throws IOException {
        try (DataFolder held = DataFolder.open(path, 1)) {
            assertRefusedAndUntouched(() -> DataFolder.open(held.path(), 1), "is in use by another Tideline node");
        }

        DataFolder.open(path, 1).close();
    }

    @Test
    void anotherNodesFolderIsRefused() throws IOException {
        DataFolder.open(path, 1).close();

        assertRefusedAndUntouched(() -> DataFolder.open(path, 2), "belongs to node 1, not to node 2");
    }

    @Test
    void anotherClustersFolderIsRefused() throws IOException {
        try (DataFolder folder = DataFolder.open(path, 1)) {
            folder.joinCluster("ours");

            assertRefusedAndUntouched(() -> folder.joinCluster("theirs"), "belongs to cluster 'ours'");
        }
    }

    @Test
    void folderWithSomeoneElsesFilesIsRefused() throws IOException {
        Files.writeString(path.resolve("meta.properties"), "version=1");

        assertRefusedAndUntouched(() -> DataFolder.open(path, 1), "holds 'meta.properties'");
    }

    @Test
    void folderOfFormatOneIsMigratedWithItsIdentityEvenAfterATornFirstTry() throws IOException {
        UUID disk = new UUID(1, 2);
        UUID process = new UUID(3, 4);
        Files.write(
                path.resolve("node.properties"),
                List.of(
                        "format.version=1",
                        "node.id=4",
                        "disk.id=" + disk,
                        "incarnations=" + process,
                        "condition=CLEAN",
                        "last.image.version=40",
                        "cluster.id=ours"));
        Files.writeString(path.resolve("node.properties.tmp"), "format.version=2\nnode.i");

        try (DataFolder folder = DataFolder.open(path, 4)) {
            assertThat(folder.diskId()).isEqualTo(disk);
            assertThat(folder.clusterId()).contains("ours");
            assertThat(folder.history())
                    .isEqualTo(new FolderHistory(
                            List.of(process, folder.incarnation()), FolderHistory.Condition.CLEAN, 40));
        }
        assertThat(path.resolve("node.properties")).content().contains("format.version=2\n");
    }

    @Test
    void newerFormatIsRefused() throws IOException {
        Files.writeString(path.resolve("node.properties"), "format.version=3");

        assertRefusedAndUntouched(() -> DataFolder.open(path, 1), "run a newer Tideline");
    }

    @Test
    void newerMetadataInAFolderOfThisFormatIsRefused() throws IOException {
        DataFolder.open(path, 1).close();
        Path snapshots = Files.createDirectories(path.resolve("quorum/ratis/group/sm"));
        CheckedFile.write(
                snapshots.resolve("snapshot.3_40"),
                SnapshotHeader.newBuilder()
                        .setFormat(ClusterVersion.NEWEST.level() + 1)
                        .build()::writeDelimitedTo);

        assertRefusedAndUntouched(() -> DataFolder.open(path, 1), "metadata has format 3");
        assertRefusedAndUntouched(() -> DataFolder.openStopped(path), "metadata has format 3");
    }

    @Test
    void damagedIdentityIsRefused() throws IOException {
        Files.writeString(path.resolve("node.properties"), "format.version=1\nnode.id=1\ndisk.id=?");

        assertRefusedAndUntouched(() -> DataFolder.open(path, 1), "is damaged");
    }

    private void assertRefusedAndUntouched(ThrowingCallable attempt, String reason) throws IOException {
        Map<Path, String> before = contents();

        assertThatThrownBy(attempt).isInstanceOf(StartupException.class).hasMessageContaining(reason);

        assertThat(contents()).isEqualTo(before);
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new HashMap<>();
        try (Stream<Path> files = Files.walk(path)) {
            for (Path file : files.toList()) {
                contents.put(file, Files.isDirectory(file) ? "" : Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return contents;
    }
}
