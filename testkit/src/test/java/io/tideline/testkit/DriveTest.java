package io.tideline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.disk.Disk;
import io.tideline.log.disk.DiskFile;
import io.tideline.log.store.StoreConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriveTest {
    @TempDir
    Path folder;

    @Test
    void powerCutUndoesWhatFollowedTheLastSyncEvenUnderNewName() throws IOException {
        Drive drive = new Drive(folder);
        Disk disk = new Mount(drive, () -> {});
        try (DiskFile file = disk.open(folder.resolve("old"), Disk.Access.WRITE)) {
            file.write(UTF_8.encode("synced"), 0);
            file.sync();
            file.truncate(2);
            file.write(UTF_8.encode("overwritten"), 1);
        }
        disk.rename(folder.resolve("old"), folder.resolve("new"));
        assertThat(folder.resolve("new")).hasContent("soverwritten");

        drive.dropUnsynced();

        assertThat(folder.resolve("new")).hasContent("synced");
    }

    @Test
    void fullDriveTakesOverwritesAndOnlyAsMuchGrowthAsWasGivenBack() throws IOException {
        Drive drive = new Drive(folder);
        Disk disk = new Mount(drive, () -> {});
        long reserveBytes = StoreConfig.DEFAULT.reserveBytes();
        try (DiskFile reserve = disk.open(folder.resolve("tideline.reserve"), Disk.Access.WRITE);
                DiskFile file = disk.open(folder.resolve("file"), Disk.Access.WRITE)) {
            reserve.write(ByteBuffer.allocate(8), reserveBytes - 8);
            file.write(UTF_8.encode("ab"), 0);

            drive.fill();

            file.write(UTF_8.encode("AB"), 0);
            assertThatThrownBy(() -> file.write(UTF_8.encode("C"), 2)).hasMessageContaining("No space");
            reserve.truncate(reserveBytes - 1);
            file.write(UTF_8.encode("C"), 2);
            assertThat(disk.usableBytes(folder)).isZero();
        }
    }
}
