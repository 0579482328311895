package io.tideline.harness.process;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.disk.LoopDisk;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(WorkspaceExtension.class)
class WorkspaceIT {
    @Test
    void closingEndsEvenFrozenProcessesAndKeepsOnlyTheLogs(Workspace outer) {
        Workspace workspace = Workspace.open("inner", outer.root());
        ChildProcess sleeper = workspace.start("sleeper", List.of("sleep", "300"));
        sleeper.freeze();

        workspace.close();

        sleeper.awaitExit();
        assertThat(workspace.root()).doesNotExist();
        assertThat(workspace.logs()).isNotEmptyDirectory();
        Programs.run("rm", "-r", workspace.logs().toString());
    }

    @Test
    void jvmThatIsKilledLeavesNoProcessMountOrFile(Workspace outer) {
        Prerequisites.requireLoopDisks();
        ChildProcess jvm = outer.start(
                "doomed",
                List.of(
                        Programs.java(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Dtideline.checkout=" + outer.root(),
                        Doomed.class.getName()));
        waitFor("the other JVM to set up").until(() -> jvm.output().contains("ready"));
        List<ProcessHandle> children = jvm.children();
        assertThat(Programs.run("losetup", "--list")).contains(outer.root().toString());

        jvm.kill();

        Wait.untilEnded(children);
        assertThat(outer.root().resolve("target/workspaces")).isEmptyDirectory();
        waitFor("the loop device to go")
                .until(() ->
                        !Programs.run("losetup", "--list").contains(outer.root().toString()));
    }

    static final class Doomed {
        private Doomed() {}

        public static void main(String[] arguments) {
            Workspace workspace = Workspace.open("doomed");
            LoopDisk.create(workspace, "disk");
            ChildProcess sleeper = workspace.start("sleeper", List.of("sleep", "300"));
            System.out.println("ready");
            sleeper.awaitExit();
        }
    }
}
