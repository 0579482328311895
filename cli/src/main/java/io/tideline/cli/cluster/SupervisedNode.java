package io.tideline.cli.cluster;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One run of one node, as its supervisor sees it. The futures may complete on any thread. */
interface SupervisedNode {

    /** How a run ended, with the node's own error message if it refused to go on. */
    record Exit(int status, @Nullable String refusal) {}

    long pid();

    /** Completes when the node accepts clients, which may be never. */
    CompletableFuture<Void> ready();

    CompletableFuture<Exit> exit();

    /** Asks the node to close, and returns at once. */
    void stop();

    void kill();
}
