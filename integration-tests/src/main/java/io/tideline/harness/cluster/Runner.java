package io.tideline.harness.cluster;

import java.util.Optional;

/** Starts and ends one node. Each method returns when it has taken effect. */
public interface Runner {
    void start();

    void stop();

    void kill();

    void freeze();

    void thaw();

    /** How the node ended, if it has. */
    Optional<String> lastWords();
}
