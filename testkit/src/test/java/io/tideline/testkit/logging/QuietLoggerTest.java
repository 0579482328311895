package io.tideline.testkit.logging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import org.apache.ratis.protocol.exceptions.AlreadyClosedException;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.Level;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.SubstituteLogger;

class QuietLoggerTest {
    private static final String NODE = "io.tideline.shaded.broker.Node";
    private static final String RATIS = "org.apache.ratis.server.RaftServer";

    private final Queue<SubstituteLoggingEvent> written = new ArrayDeque<>();
    private Verbosity verbosity = Verbosity.WARNINGS;

    @Test
    void eachVerbosityAddsItsOwnLines() {
        List<Logger> loggers = List.of(quiet(NODE, Level.INFO), quiet(RATIS, Level.INFO));

        for (Verbosity chosen : Verbosity.values()) {
            verbosity = chosen;
            loggers.forEach(logger -> logger.info(chosen + " " + logger.getName()));
        }

        assertThat(lines()).containsExactly("NODES " + NODE, "ALL " + NODE, "ALL " + RATIS);
    }

    @Test
    void loggerThatTheTestHasTurnedUpIsHeard() {
        Logger turnedUp = quiet(NODE, Level.DEBUG);

        turnedUp.debug("detail");
        turnedUp.info("news");

        assertThat(lines()).containsExactly("detail", "news");
        assertThat(turnedUp.isDebugEnabled()).isTrue();
        assertThat(quiet(NODE, Level.INFO).isInfoEnabled()).isFalse();
    }

    @Test
    void ratisIsHeardOnAnyFailureButAVoterThatIsAwayOrClosing() {
        Logger ratis = quiet(RATIS, Level.INFO);

        ratis.warn("{} {} failed", "node1", "append", Status.UNAVAILABLE.asRuntimeException());
        ratis.error("closing", new CompletionException(new AlreadyClosedException("node1")));
        ratis.warn("refused", Status.INTERNAL.asRuntimeException());
        ratis.error("cannot write", new IOException("No space left on device"));
        ratis.warn("never seen before: {}", (Object) null);

        assertThat(lines()).containsExactly("refused", "cannot write", "never seen before: {}");
    }

    @Test
    void nodeIsHeardWhateverItsWarningSays() {
        quiet(NODE, Level.INFO).warn("no controller", Status.UNAVAILABLE.asRuntimeException());

        assertThat(lines()).containsExactly("no controller");
    }

    @Test
    void badValueOfThePropertyIsNamed() {
        assertThat(Verbosity.parse(" Nodes")).isEqualTo(Verbosity.NODES);
        assertThatThrownBy(() -> Verbosity.parse("true"))
                .hasMessage(
                        "Cannot use 'true' for the system property tideline.testkit.log: write warnings, nodes or all.");
    }

    private List<String> lines() {
        return written.stream().map(SubstituteLoggingEvent::getMessage).toList();
    }

    private Logger quiet(String name, Level level) {
        return QuietLogger.around(backend(name, level), backend(Logger.ROOT_LOGGER_NAME, Level.INFO), () -> verbosity);
    }

    private Logger backend(String name, Level level) {
        return new EventRecordingLogger(new SubstituteLogger(name, written, false), written) {
            @Override
            public boolean isTraceEnabled() {
                return false;
            }

            @Override
            public boolean isDebugEnabled() {
                return level == Level.DEBUG;
            }
        };
    }
}
