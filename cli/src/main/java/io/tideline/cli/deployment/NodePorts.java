package io.tideline.cli.deployment;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

/** The ports of a node, which are the same on every host. */
record NodePorts(int client) {
    /** The systemd unit runs a node without the right to bind a lower port. */
    private static final int LOWEST = 1024;

    private static final int HTTP_OFFSET = 300;
    private static final int HIGHEST = 65_535 - HTTP_OFFSET;

    NodePorts {
        requireUsage(
                client >= LOWEST && client <= HIGHEST,
                "The port must be from %d to %d, not %d.".formatted(LOWEST, HIGHEST, client));
    }

    int mutualTls() {
        return client + 1;
    }

    int peer() {
        return client + 100;
    }

    int raft() {
        return client + 200;
    }

    int http() {
        return client + HTTP_OFFSET;
    }
}
