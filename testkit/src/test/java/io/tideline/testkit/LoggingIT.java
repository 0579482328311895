package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only the published jar is quiet, since its build is what puts the kit between the nodes and SLF4J. */
@Tag("slow")
class LoggingIT {
    private static final String NODES_INFO = "is the controller";
    private static final String RATIS_INFO = "changes role from";
    private static final String RATIS_ROUTINE_WARNING = "Follower failed";
    private static final String GRPC_INFO = "Epoll available";
    private static final String NETTY_DEBUG = "leakDetection.level";

    @TempDir
    private Path folder;

    /** Logback with no configuration logs at DEBUG. */
    @ParameterizedTest
    @ValueSource(strings = {"logback", "log4j", "jul"})
    void onlyWarningsOfTheNodesReachABackend(String backend) throws Exception {
        String output = run(PublishedJar.jarsIn("backends/" + backend), "-Dlog4j2.level=DEBUG");

        assertThat(output)
                .contains("the shop's own line", "the client's own line", "is down", "a warning of gRPC's")
                .doesNotContain(NODES_INFO, RATIS_INFO, RATIS_ROUTINE_WARNING, GRPC_INFO, NETTY_DEBUG);
    }

    @Test
    void propertyTurnsTheNodesOn() throws Exception {
        assertThat(run(PublishedJar.jarOf("slf4j-simple"), "-Dtideline.testkit.log=nodes"))
                .contains(NODES_INFO)
                .doesNotContain(RATIS_INFO, GRPC_INFO);
    }

    @Test
    void propertyTurnsEverythingOn() throws Exception {
        assertThat(run(PublishedJar.jarsIn("backends/logback"), "-Dtideline.testkit.log=all"))
                .contains(NODES_INFO, RATIS_INFO, RATIS_ROUTINE_WARNING, GRPC_INFO, NETTY_DEBUG);
    }

    private String run(String backend, String option) throws Exception {
        return PublishedJar.run(
                "LoggingProgram.java", List.of(backend), List.of("-XX:TieredStopAtLevel=1", option), folder);
    }
}
