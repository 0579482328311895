package io.tideline.cli.server;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Chooses which file {@code tideline server} reads. */
final class NodeFileChoice {
    static final String NAME = "node.properties";

    private NodeFileChoice() {}

    /** Null if the node is to run on defaults and the environment alone. */
    static @Nullable Path of(@Nullable Path argument, Path workingFolder) {
        if (argument != null) {
            return Files.isDirectory(argument) ? argument.resolve(NAME) : argument;
        }
        // A broken link or an unreadable folder must be an error, and not start a new cluster on defaults.
        Path nearby = workingFolder.resolve(NAME);
        return Files.notExists(nearby, NOFOLLOW_LINKS) ? null : nearby;
    }
}
