package io.tideline.integration.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.Programs;
import io.tideline.integration.fixture.TidelineOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which edits make {@code bin/tideline} build, in a toy checkout where scripts play Java and Maven. */
@TidelineOnly("The launcher is Tideline's own")
class RebuildIT {
    @TempDir
    Path checkout;

    @Test
    void onlyAnEditToAModuleThatTheCommandDependsOnCausesABuild() throws IOException {
        makeCheckout();
        module("cli", "server");
        module("server", "storage");
        module("storage");
        module("load-tests", "cli");

        assertThat(buildsAfterEditing("load-tests")).isFalse();
        assertThat(buildsAfterEditing("server")).isTrue();
        assertThat(buildsAfterEditing("storage")).isTrue();
    }

    private void makeCheckout() throws IOException {
        for (String script : List.of("bin/tideline", "cli/src/release/bin/tideline")) {
            executable(script, Files.readString(Checkout.root().resolve(script)));
        }
        executable("tools/bin/java", "#!/bin/sh\necho 'openjdk version \"17\"'; echo jdk.compiler\n");
        executable("tools/bin/mvn", "#!/bin/sh\necho 'Apache Maven 3.9.0'\n");
        write("pom.xml", "");
        write("cli/target/tideline-cli.jar", "");
    }

    private void module(String name, String... dependencies) throws IOException {
        StringBuilder pom = new StringBuilder("""
                <parent>
                  <artifactId>toy-parent</artifactId>
                </parent>
                <artifactId>toy-%s</artifactId>
                """.formatted(name));
        for (String dependency : dependencies) {
            pom.append("<dependency><artifactId>toy-%s</artifactId></dependency>\n".formatted(dependency));
        }
        write(name + "/pom.xml", pom.toString());
    }

    private boolean buildsAfterEditing(String module) throws IOException {
        FileTime past = FileTime.from(Instant.now().minus(Duration.ofHours(1)));
        try (Stream<Path> paths = Files.walk(checkout)) {
            for (Path path : paths.toList()) {
                Files.setLastModifiedTime(path, past);
            }
        }
        write(module + "/src/main/Main.java", "edited");
        Programs.run(
                "env",
                "TIDELINE_NO_BUILD=",
                "JAVA_HOME=" + checkout.resolve("tools"),
                "PATH=" + checkout.resolve("tools/bin") + ":" + System.getenv("PATH"),
                checkout.resolve("bin/tideline").toString());
        return Files.deleteIfExists(checkout.resolve("cli/target/build.log"));
    }

    private void executable(String name, String text) throws IOException {
        Files.setPosixFilePermissions(write(name, text), PosixFilePermissions.fromString("rwx------"));
    }

    private Path write(String name, String text) throws IOException {
        Path file = checkout.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
