package io.tideline.integration.release;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The built archive, unpacked under a path with a space, and run through a link as one on the PATH would be. */
record Release(Path home, Path link) {
    private static final Pattern JAVA_VERSION = Pattern.compile("(?m)^JAVA_VERSION=\"([0-9]+)");
    private static final Pattern LOG_LINE = Pattern.compile("[0-9]{4}-\\S+ (INFO|WARN|ERROR) .*");

    static Release unpack(Workspace workspace) throws IOException {
        String name = "tideline-" + System.getProperty("tideline.version");
        Path archive = Checkout.root().resolve("cli/target/" + name + ".tar.gz");
        assertThat(archive).as("what 'mvn package' makes").exists();
        Path folder = workspace.folder("my programs");
        Programs.run("tar", "-xzf", archive.toString(), "-C", folder.toString());
        Path home = folder.resolve(name);
        return new Release(
                home, Files.createSymbolicLink(workspace.root().resolve("tideline"), home.resolve("bin/tideline")));
    }

    static Path thisJava() {
        return Path.of(System.getProperty("java.home"));
    }

    /** Of those that are installed beside this one. */
    static Path newestJava() throws IOException {
        Path newest = thisJava();
        try (Stream<Path> homes = Files.list(thisJava().getParent())) {
            for (Path home : homes.toList()) {
                newest = versionOf(home) > versionOf(newest) ? home : newest;
            }
        }
        return newest;
    }

    static void awaitReady(ChildProcess node) {
        waitFor("the node to be ready")
                .failFast(() -> assertThat(node.isAlive()).as(node::lastWords).isTrue())
                .until(() -> node.output().stream().anyMatch(line -> line.contains("is ready for clients")));
    }

    /** What the JVM or a library prints by itself has no time in front. */
    static void assertPrintedOnlyItsLog(ChildProcess node) {
        assertThat(node.output()).allMatch(LOG_LINE.asMatchPredicate());
    }

    /** The command line that runs it from a folder. */
    List<String> command(Path workingFolder, Path javaHome, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "env",
                "JAVA_HOME=" + javaHome,
                "TIDELINE_JAVA_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                "sh",
                "-c",
                "cd \"$0\" && exec \"$@\"",
                workingFolder.toString(),
                link.toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    private static int versionOf(Path home) throws IOException {
        Path release = home.resolve("release");
        Matcher version = JAVA_VERSION.matcher(Files.isRegularFile(release) ? Files.readString(release) : "");
        return version.find() ? Integer.parseInt(version.group(1)) : 0;
    }
}
