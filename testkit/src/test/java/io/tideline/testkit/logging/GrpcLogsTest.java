package io.tideline.testkit.logging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The levels are the JVM's, and every cluster that starts sets them. */
@Isolated
class GrpcLogsTest {
    private final Logger ratis = Logger.getLogger("org.apache.ratis");
    private final Logger grpc = Logger.getLogger("org.apache.ratis.thirdparty");

    @AfterEach
    void restoreTheLevels() {
        ratis.setLevel(null);
        grpc.setLevel(null);
        GrpcLogs.configure(Verbosity.NODES);
    }

    @Test
    void levelThatTheUserSetsBetweenTwoClustersStays() {
        GrpcLogs.configure(Verbosity.NODES);
        assertThat(grpc.isLoggable(Level.INFO)).isFalse();

        grpc.setLevel(Level.FINE);
        GrpcLogs.configure(Verbosity.NODES);

        assertThat(grpc.getLevel()).isEqualTo(Level.FINE);
    }

    @Test
    void quieterLevelAboveItIsNotOverruled() {
        ratis.setLevel(Level.OFF);

        GrpcLogs.configure(Verbosity.NODES);

        assertThat(grpc.isLoggable(Level.WARNING)).isFalse();
    }
}
