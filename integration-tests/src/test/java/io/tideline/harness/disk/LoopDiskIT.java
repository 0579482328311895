package io.tideline.harness.disk;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Shows that the power cut is real. Were it not, a node that never synced would pass the tests that use it. */
@ExtendWith(WorkspaceExtension.class)
class LoopDiskIT {
    @Test
    void powerCutKeepsWhatWasSyncedAndDropsTheRest(Workspace workspace) throws IOException {
        Prerequisites.requireLoopDisks();
        LoopDisk disk = LoopDisk.create(workspace, "disk");
        Path file = disk.mountPoint().resolve("file");
        Files.writeString(file, "synced");
        disk.sync();
        Files.writeString(file, ", and not", StandardOpenOption.APPEND);

        disk.cutPower();
        disk.restorePower();

        assertThat(file).hasContent("synced");
    }
}
