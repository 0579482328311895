package io.tideline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/tideline} in a toy checkout, where scripts play Java and Maven. */
@Timeout(60)
class LauncherTest {
    private record Result(int status, List<String> out, String err) {}

    @TempDir
    Path folder;

    private final Map<String, String> environment = new HashMap<>();
    private Path checkout;
    private Path source;
    private Path launcher;

    @BeforeEach
    void makeCheckout() throws IOException {
        folder = folder.toRealPath();
        checkout = folder.resolve("a checkout");
        write(checkout.resolve("pom.xml"), "");
        write(checkout.resolve("cli/pom.xml"), "");
        source = write(checkout.resolve("cli/src/main/Main.java"), "");
        Files.copy(
                Path.of("../bin/tideline"),
                Files.createDirectory(checkout.resolve("bin")).resolve("tideline"),
                COPY_ATTRIBUTES);
        write(checkout.resolve("cli/src/release/bin/tideline"), Files.readString(Path.of("src/release/bin/tideline")));
        launcher = Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/bin/tideline"));
        tool("java", """
                case $1 in
                  -version) echo "openjdk version \\"${FAKE_JAVA:-17.0.1}\\"" >&2 ;;
                  --list-modules) echo jdk.compiler ;;
                  -XX:TieredStopAtLevel=1)
                    echo run >>training-runs
                    echo classes >"${2#*=}"
                    [ -z "${FAKE_BAD_TRAINING:-}" ] ;;
                  *) printf '%s\\n' "$@" ;;
                esac""");
        tool("nproc", "echo ${FAKE_CORES:-8}");
        tool("cat", """
                status=0
                for file; do
                  case $file in /proc/*) file=.$file ;; esac
                  command -p cat "$file" || status=1
                done
                exit $status""");
        tool("sysctl", "exit 1");
        write(folder.resolve("proc/meminfo"), "MemTotal:       67108864 kB\n");
        tool("mvn", """
                [ "$2" != --version ] || { echo "Apache Maven ${FAKE_MAVEN:-3.10.1}"; exit; }
                echo "$*" >>../builds
                echo 'Maven speaks'
                [ -z "${FAKE_FAILURE:-}" ] && touch cli/target/tideline-cli.jar""");
    }

    @Test
    void buildsQuietlyOnceAndPassesArgumentsOn() throws Exception {
        Result first = run("cluster", "two words", "*");
        run();

        assertThat(first.out())
                .endsWith("-jar", checkout + "/cli/target/tideline-cli.jar", "cluster", "two words", "*")
                .doesNotContain("Maven speaks");
        assertThat(first.err()).isEmpty();
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void buildsAgainAfterAnEditOrADeletion() throws Exception {
        run();
        ageCheckout();
        Files.writeString(source, "edited");
        run();
        assertThat(builds()).isEqualTo(2);

        ageCheckout();
        Files.delete(source);
        run();
        run();
        assertThat(builds()).isEqualTo(3);
    }

    @Test
    void acceptsAnOrdinaryBuildAndIgnoresTests() throws Exception {
        write(checkout.resolve("cli/target/tideline-cli.jar"), "");
        ageCheckout();
        write(checkout.resolve("cli/src/test/MainTest.java"), "");

        assertThat(run().status()).isZero();
        assertThat(builds()).isZero();
    }

    @Test
    void fileDatedInTheFutureIsBuiltOnce() throws Exception {
        run();
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plus(Duration.ofDays(1))));

        run();
        run();

        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void launchersStartedTogetherShareOneBuild() throws Exception {
        List<Process> launchers = List.of(start(), start(), start());

        for (Process process : launchers) {
            assertThat(finish(process).status()).isZero();
        }
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void failedBuildIsShownAndNothingRuns() throws Exception {
        environment.put("FAKE_FAILURE", "1");

        Result result = run();

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("Maven speaks", "could not be built");
        assertThat(result.out()).isEmpty();
    }

    @Test
    void usersOptionsComeAfterANodesOwn() throws Exception {
        environment.put("TIDELINE_JAVA_OPTS", "-Xmx9g -Da=b");

        assertThat(run("server").out()).containsSubsequence("-XX:+ExitOnOutOfMemoryError", "-Xmx9g", "-Da=b", "-jar");
    }

    @Test
    void otherCommandsHaveOptionsOfTheirOwn() throws Exception {
        environment.put("TIDELINE_JAVA_OPTS", "-Xmx9g");
        environment.put("TIDELINE_COMMAND_JAVA_OPTS", "-Xmx1g");

        assertThat(run("topic").out()).containsSubsequence("-Xmx1g", "-jar").doesNotContain("-Xmx9g");
        assertThat(run("server").out()).doesNotContain("-Xmx1g");
    }

    @Test
    void ownBuildLeavesOutTheArchive() throws Exception {
        run();

        assertThat(folder.resolve("builds")).content().contains("-DskipArchive");
    }

    @Test
    void releaseRunsItsJarAndBuildsNothing() throws Exception {
        write(checkout.resolve("bin/tideline"), Files.readString(Path.of("src/release/bin/tideline")));
        Path jar = write(checkout.resolve("tideline-cli.jar"), "");

        assertThat(run("server").out()).endsWith("-jar", jar.toString(), "server");
        assertThat(builds()).isZero();
    }

    @Test
    void scriptThatWasCopiedOutOfItsFolderSaysSo() throws Exception {
        Files.delete(checkout.resolve("cli/pom.xml"));

        Result result = run();

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).hasLineCount(1).contains("tideline-cli.jar is missing", "link to it");
    }

    @Test
    void documentationStatesANodesOptions() throws Exception {
        List<String> options = run("server").out().stream()
                .filter(word -> word.startsWith("-X") || word.startsWith("-Dio."))
                .filter(word -> !word.contains("SharedArchiveFile") && !word.contains("cds"))
                .toList();

        assertThat(Files.readAllLines(Path.of("../docs/configuration.md"))).contains(String.join(" ", options));
    }

    @Test
    void aNodesMemoryAndCompilerFollowItsCores() throws Exception {
        environment.put("FAKE_CORES", "1");
        assertThat(run("server").out()).contains("-XX:ErgoHeapSizeLimit=512m", "-XX:TieredStopAtLevel=1");

        environment.put("FAKE_CORES", "128");
        assertThat(run("server").out())
                .contains("-XX:ErgoHeapSizeLimit=8192m")
                .doesNotContain("-XX:TieredStopAtLevel=1");
    }

    @Test
    void limitsOfASystemdUnitAndOfTheSlicesAboveItCount() throws Exception {
        write(folder.resolve("proc/self/cgroup"), "0::/data.slice/tideline.service\n");
        write(folder.resolve("proc/self/mountinfo"), mount("/", "v2", "cgroup2", "rw"));
        limit("v2/data.slice/cpu.max", "max 100000");
        limit("v2/data.slice/memory.max", "max");
        limit("v2/data.slice/tideline.service/cpu.max", "350000 100000");
        limit("v2/data.slice/tideline.service/memory.max", "17179869184");
        assertThat(run("server").out())
                .contains("-XX:ActiveProcessorCount=4", "-XX:ErgoHeapSizeLimit=1024m", "-XX:MaxDirectMemorySize=2048m");

        limit("v2/data.slice/cpu.max", "100000 50000");
        limit("v2/data.slice/memory.max", "1073741824");
        assertThat(run("server").out())
                .contains("-XX:ActiveProcessorCount=2", "-XX:ErgoHeapSizeLimit=256m", "-XX:MaxDirectMemorySize=512m");
    }

    @Test
    void limitsOfAContainerOnCgroupV1Count() throws Exception {
        write(
                folder.resolve("proc/self/cgroup"),
                "5:cpuset:/other\n4:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b/node\n0::/\n");
        write(
                folder.resolve("proc/self/mountinfo"),
                mount("/docker/a:b", "cpu", "cgroup", "rw,cpu,cpuacct")
                        + mount("/docker/a:b", "memory", "cgroup", "rw,memory")
                        + mount("/", "unified", "cgroup2", "rw"));
        limit("cpu/node/cpu.cfs_quota_us", "-1");
        limit("cpu/node/cpu.cfs_period_us", "100000");
        limit("memory/memory.limit_in_bytes", "9223372036854771712");
        assertThat(run("server").out())
                .contains("-XX:ErgoHeapSizeLimit=2048m", "-XX:MaxDirectMemorySize=4096m")
                .noneMatch(option -> option.contains("ActiveProcessorCount"));

        limit("cpu/node/cpu.cfs_quota_us", "150000");
        limit("memory/memory.limit_in_bytes", "536870912");
        assertThat(run("server").out())
                .contains("-XX:ActiveProcessorCount=2", "-XX:ErgoHeapSizeLimit=128m", "-XX:MaxDirectMemorySize=256m");
    }

    @Test
    void directMemoryFollowsASmallMachineAndTheCoresWhereTheMemoryIsUnknown() throws Exception {
        write(folder.resolve("proc/meminfo"), "MemTotal:        2097152 kB\n");
        assertThat(run("server").out()).contains("-XX:ErgoHeapSizeLimit=512m", "-XX:MaxDirectMemorySize=1024m");

        Files.delete(folder.resolve("proc/meminfo"));
        Result unknown = run("server");
        assertThat(unknown.out()).contains("-XX:ErgoHeapSizeLimit=2048m", "-XX:MaxDirectMemorySize=4096m");
        assertThat(unknown.err()).isEmpty();
    }

    @Test
    void anOperatorsShareOfTheMemoryIsNotCutToAQuarter() throws Exception {
        write(folder.resolve("proc/meminfo"), "MemTotal:        2097152 kB\n");
        environment.put("TIDELINE_JAVA_OPTS", "-XX:MaxRAMPercentage=40");

        assertThat(run("server").out()).contains("-XX:ErgoHeapSizeLimit=2048m", "-XX:MaxDirectMemorySize=1024m");
    }

    @Test
    void classesAreArchivedOnceForEachJvmAndThenUsedByEveryCommand() throws Exception {
        assertThat(run("topic").out()).noneMatch(option -> option.contains("SharedArchiveFile"));
        run("server");
        run("server");
        assertThat(run("topic").out()).anyMatch(option -> option.startsWith("-XX:SharedArchiveFile=" + checkout));
        assertThat(folder.resolve("training-runs")).content().hasLineCount(1);

        environment.put("FAKE_JAVA", "17.0.2");
        assertThat(run("topic").out()).noneMatch(option -> option.contains("SharedArchiveFile"));
    }

    @Test
    void aReleaseIsPreparedAnewWheneverItIsAsked() throws Exception {
        write(checkout.resolve("bin/tideline"), Files.readString(Path.of("src/release/bin/tideline")));
        write(checkout.resolve("tideline-cli.jar"), "");

        run("prepare");
        run("prepare");

        assertThat(folder.resolve("training-runs")).content().hasLineCount(2);
    }

    @Test
    void aFailedTrainingRunDelaysOnlyOneStartAndLeavesNoArchive() throws Exception {
        environment.put("FAKE_BAD_TRAINING", "1");
        run("server");

        assertThat(run("server").out()).endsWith("server").noneMatch(option -> option.contains("SharedArchiveFile"));
        assertThat(folder.resolve("training-runs")).content().hasLineCount(1);
        assertThat(run("prepare").err()).contains("The training run failed");
    }

    @Test
    void onlyANewJvmIsToldToAllowUnsafe() throws Exception {
        assertThat(run().out()).noneMatch(option -> option.contains("unsafe"));

        environment.put("FAKE_JAVA", "25");
        assertThat(run().out()).contains("--sun-misc-unsafe-memory-access=allow");
    }

    @Test
    void oldOrMissingToolsGetOneSentence() throws Exception {
        environment.put("FAKE_MAVEN", "3.6.3");
        assertThat(run().err()).hasLineCount(1).contains("Maven 3.6.3", "3.8 or later");

        environment.put("FAKE_JAVA", "1.8.0_392");
        assertThat(run().err()).hasLineCount(1).contains("is Java 8", "17 or later");

        environment.put("JAVA_HOME", checkout.toString());
        assertThat(run().err()).hasLineCount(1).contains("has no bin/java");
    }

    /** Dates everything alike and in the past, so that the next change is newer on any file system's clock. */
    private void ageCheckout() throws IOException {
        FileTime past = FileTime.from(Instant.now().minus(Duration.ofHours(1)));
        try (Stream<Path> paths = Files.walk(checkout)) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, past);
            }
        }
    }

    /** A line of {@code /proc/self/mountinfo}. */
    private String mount(String top, String name, String type, String options) {
        String at = folder.resolve("control groups").resolve(name).toString().replace(" ", "\\040");
        return "36 27 0:32 %s %s rw,relatime shared:9 - %s cgroup %s\n".formatted(top, at, type, options);
    }

    private void limit(String file, String value) throws IOException {
        write(folder.resolve("control groups").resolve(file), value + "\n");
    }

    private int builds() throws IOException {
        Path builds = folder.resolve("builds");
        return Files.exists(builds) ? Files.readAllLines(builds).size() : 0;
    }

    private Result run(String... arguments) throws Exception {
        return finish(start(arguments));
    }

    private Process start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(launcher.toString()).directory(folder.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().put("PATH", folder.resolve("tools") + ":" + System.getenv("PATH"));
        builder.environment().putAll(environment);
        return builder.start();
    }

    private static Result finish(Process process) throws Exception {
        List<String> out = process.inputReader(UTF_8).lines().toList();
        String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), out, err);
    }

    private void tool(String name, String script) throws IOException {
        Path tool = write(folder.resolve("tools").resolve(name), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(tool, PosixFilePermissions.fromString("rwx------"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
