package io.tideline.cli.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Logs each failure of Ratis and its gRPC once, though they retry and log it several times a second. With their logger
 * at INFO or lower, nothing is filtered. Logback calls it on one thread at a time.
 */
public final class RatisAppender extends AppenderBase<ILoggingEvent> {
    static final int MAX_REMEMBERED = 256;

    /** A failure that comes back after this long without it is a new one. */
    private static final Duration MEMORY = Duration.ofMinutes(5);

    /** These log failures below WARN, so {@code logback.xml} lowers their levels. */
    private static final Set<String> LOWERED = Set.of(
            "org.apache.ratis.server.impl.LeaderElection",
            "org.apache.ratis.thirdparty.io.grpc.netty.NettyServerTransport.connections");

    private static final RatisFailure TOO_MANY = new RatisFailure(
            "Ratis has failed in more than %d ways within %d minutes, so further ones are left out for now"
                    .formatted(MAX_REMEMBERED, MEMORY.toMinutes()),
            "too many");

    private final Map<String, Instant> lastSeen = new HashMap<>();

    @Override
    protected void append(ILoggingEvent event) {
        Logger ratis = logger("org.apache.ratis");
        boolean isLowered = LOWERED.contains(event.getLoggerName());
        if (ratis.isInfoEnabled() || !(isLowered || event.getLevel().isGreaterOrEqual(Level.WARN))) {
            if (!isLowered || ratis.isEnabledFor(event.getLevel())) {
                write(event);
            }
        } else {
            RatisFailure.in(event).ifPresent(failure -> writeOnce(failure, event));
        }
    }

    private void writeOnce(RatisFailure failure, ILoggingEvent event) {
        Instant now = event.getInstant();
        lastSeen.values().removeIf(seen -> seen.plus(MEMORY).isBefore(now));
        RatisFailure shown =
                lastSeen.size() < MAX_REMEMBERED || lastSeen.containsKey(failure.identity()) ? failure : TOO_MANY;
        if (lastSeen.put(shown.identity(), now) == null) {
            Level level = event.getLevel().isGreaterOrEqual(Level.ERROR) ? Level.ERROR : Level.WARN;
            write(new LoggingEvent(Logger.FQCN, logger(event.getLoggerName()), level, shown.text(), null, null));
        }
    }

    private void write(ILoggingEvent event) {
        logger(Logger.ROOT_LOGGER_NAME).callAppenders(event);
    }

    private Logger logger(String name) {
        return ((LoggerContext) getContext()).getLogger(name);
    }
}
