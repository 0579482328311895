package io.tideline.integration.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@TidelineOnly("The archive is Tideline's own")
@ExtendWith(WorkspaceExtension.class)
@Slow
class ArchiveIT {
    @Test
    void sampleFileRunsWithoutWarningsAndWritesNothingIntoTheRelease(Workspace workspace) throws IOException {
        Release release = Release.unpack(workspace);
        String unpacked = listing(release);
        Path folder = workspace.folder("my node");
        Path file = Files.copy(release.home().resolve("config/node.properties"), folder.resolve("node.properties"));
        String address = PortBlock.address(workspace.reservePorts().of(1).client());

        ChildProcess node = workspace.start(
                "node",
                Stream.concat(
                                Stream.of("env", "TIDELINE_CFG_LISTENERS=PLAINTEXT://" + address),
                                release.command(folder, Release.newestJava(), "server").stream())
                        .toList());
        Release.awaitReady(node);
        new Commands(address).reading("loads a native codec\n").run("produce any --create --compression zstd");
        node.terminate();

        assertThat(node.awaitExit()).isZero();
        assertThat(node.output().get(0)).endsWith("Reading the settings in " + file.toRealPath());
        Release.assertPrintedOnlyItsLog(node);
        assertThat(folder.resolve("data")).isNotEmptyDirectory();
        assertThat(listing(release)).isEqualTo(unpacked);
    }

    @Test
    void aPreparedReleaseLoadsItsClassesFromTheArchive(Workspace workspace) throws IOException {
        Release release = Release.unpack(workspace);
        Path folder = workspace.folder("anywhere");
        workspace
                .start("prepare", release.command(folder, Release.newestJava(), "prepare"))
                .awaitSuccess(Wait.LIMIT);

        ChildProcess version = workspace.start(
                "version",
                Stream.concat(
                                Stream.of("env", "TIDELINE_COMMAND_JAVA_OPTS=-Xlog:class+load"),
                                release.command(folder, Release.newestJava(), "--version").stream())
                        .toList());
        version.awaitSuccess(Wait.LIMIT);

        assertThat(version.output()).anyMatch(line -> line.endsWith("source: shared objects file (top)"));
        assertThat(release.home().resolve("training-run")).doesNotExist();
    }

    @Test
    void everyLibraryComesWithItsLicence(Workspace workspace) throws IOException {
        Path home = Release.unpack(workspace).home();
        String table = Files.readString(home.resolve("licenses/README.md"));
        List<String> prefixes = captures("`([\\w-]+-)`", table);

        assertThat(home.resolve("lib").toFile().list())
                .filteredOn(jar -> !jar.startsWith("tideline-"))
                .isNotEmpty()
                .allMatch(jar -> prefixes.stream().anyMatch(jar::startsWith), "has a row in licenses/README.md");
        assertThat(captures("(?m)\\| (?!Licence)(\\S+) \\| [^|]+ \\|$", table))
                .isNotEmpty()
                .allSatisfy(licence ->
                        assertThat(home.resolve("licenses/" + licence + ".txt")).isNotEmptyFile());
    }

    private static String listing(Release release) {
        return Programs.run("ls", "-AR", release.home().toString());
    }

    private static List<String> captures(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
