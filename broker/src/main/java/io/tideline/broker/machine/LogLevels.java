package io.tideline.broker.machine;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The loggers of the process that a node runs in. For any thread. */
public interface LogLevels {
    /** For a node inside an application, whose logging is its own affair. */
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

    /** The level in effect for each, by its name. */
    Map<String, String> all();

    /** For one that exists. With no level it takes its parent's. */
    void set(String logger, @Nullable String level);
}
