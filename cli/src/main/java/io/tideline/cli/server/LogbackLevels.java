package io.tideline.cli.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import io.tideline.broker.machine.LogLevels;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The log levels of a node that has its process to itself. */
final class LogbackLevels implements LogLevels {
    private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    private final Map<String, Optional<Level>> atStart = new ConcurrentHashMap<>();

    @Override
    public Map<String, String> all() {
        Map<String, String> levels = new TreeMap<>();
        for (Logger logger : context.getLoggerList()) {
            levels.put(
                    logger.getName().equals(Logger.ROOT_LOGGER_NAME) ? ROOT : logger.getName(),
                    logger.getEffectiveLevel().toString());
        }
        return levels;
    }

    @Override
    public void set(String logger, @Nullable String level) {
        Logger changed = context.getLogger(logger);
        Optional<Level> first = atStart.computeIfAbsent(logger, name -> Optional.ofNullable(changed.getLevel()));
        // Nothing is logged above ERROR, and Logback has no FATAL.
        changed.setLevel(level == null ? first.orElse(null) : Level.toLevel(level, Level.OFF));
    }
}
