package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the example's own tests have left behind, which the build has run with Maven in a JVM that has since ended. */
@Tag("slow")
class SpringBootExampleIT {
    private static final Path EXAMPLE = PublishedJar.JAR.resolveSibling("examples/spring-boot");

    @Test
    void logHasTheApplicationsLinesAndTheNodesWarningsAlone() throws IOException {
        assertThat(Files.readString(EXAMPLE.resolve("build.log")))
                .contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: 0", "Started InvoicingTest", "is down")
                .doesNotContainPattern(" INFO .*\\] (o|org)\\.(a|apache)\\.(r|ratis)\\.")
                .doesNotContainPattern(" INFO .*\\] (i|io)\\.(t|tideline)\\.");
    }

    @Test
    void clustersOfCachedContextsWereClosedAsTheJvmEnded() {
        // Kafka's clients log where the cluster's authority is, which shows that the folders were made here.
        assertThat(EXAMPLE.resolve("build.log")).content().containsPattern("spring-boot.target.tideline-testkit-");
        assertThat(EXAMPLE.resolve("target")).isDirectoryNotContaining("glob:**/tideline-testkit-*");
    }
}
