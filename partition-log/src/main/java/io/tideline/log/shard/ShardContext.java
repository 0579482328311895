package io.tideline.log.shard;

import java.util.concurrent.Executor;

/** What a shard needs of its node. {@link #execute} runs a task on the shard's event loop, after the current one. */
public interface ShardContext extends Executor {
    /** Returns the way to cancel the task. */
    Runnable scheduleCancellable(Runnable task, long delayMillis);

    /** Whether the node has a session with the controller, and so would hear of a later leader. */
    boolean hasController();

    /** Whether a producer may have used its first sequences on a deleted topic of this name. */
    boolean predatesDeletionOf(String topic, long producerId);
}
