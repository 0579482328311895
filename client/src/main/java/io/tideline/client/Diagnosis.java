package io.tideline.client;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What came of trying one address, step by step.
 *
 * @param address its host and port
 * @param node the node that advertises it, or empty for an address that the client was given
 * @param findings one for each step, up to the first that failed
 */
public record Diagnosis(String address, OptionalInt node, List<Finding> findings) {
    /** What has to work, in order. */
    public enum Step {
        /** The host's name has an address. */
        NAME,
        /** The port takes a connection. */
        CONNECTION,
        /** The two sides accept each other's certificates. */
        TLS,
        /** The node answers in Kafka's protocol. */
        PROTOCOL,
        /** The node accepts the user, or needs none. */
        LOGIN,
        /** It is the cluster and the node that were expected. */
        IDENTITY
    }

    /**
     * How one step went.
     *
     * @param step which
     * @param passed whether it worked
     * @param detail what was found
     * @param advice what to do, for a step that failed or soon will
     */
    public record Finding(Step step, boolean passed, String detail, Optional<String> advice) {}

    /** Whether every step worked. */
    public boolean passed() {
        return findings.stream().allMatch(Finding::passed);
    }
}
