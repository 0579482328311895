package io.tideline.integration.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@TidelineOnly("The launcher is Tideline's own")
@ExtendWith(WorkspaceExtension.class)
class VersionIT {
    @Test
    void launcherWorksFromAnotherFolderThroughASymlink(Workspace workspace) throws IOException {
        TidelineDistribution.build(workspace);
        Path folder = workspace.folder("my tools");
        Path link = Files.createSymbolicLink(
                folder.resolve("tl"),
                folder.toRealPath().relativize(Checkout.launcher().toRealPath()));

        ChildProcess version = workspace.start("version", List.of(link.toString(), "--version"));

        version.awaitSuccess(Wait.LIMIT);
        assertThat(version.output()).containsExactly("tideline " + System.getProperty("tideline.version"));
    }
}
