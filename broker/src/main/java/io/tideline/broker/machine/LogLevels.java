package io.tideline.broker.machine;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The loggers of the process that a node runs in. Safe for any thread. */
public interface LogLevels {
    /** For a node that is embedded in an application, which manages its own logging. */
    LogLevels NONE = new LogLevels() {
        @Override
        public Map<String, String> all() {
            return Map.of();
        }

        @Override
        public void set(String logger, @Nullable String level) {
            throw new IllegalArgumentException("There is no logger " + logger);
        }
    };

    String ROOT = "root";

    /** The effective level of each logger, by name. */
    Map<String, String> all();

    /** The logger must exist. With a null level it inherits its parent's. */
    void set(String logger, @Nullable String level);
}
