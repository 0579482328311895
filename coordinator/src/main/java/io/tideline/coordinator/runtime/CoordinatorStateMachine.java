package io.tideline.coordinator.runtime;

import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.ErrorCode;

/**
 * The state that one kind of coordinator keeps for one partition of its internal topic. The {@link CoordinatorRuntime}
 * creates one for each leader epoch, and never reuses it.
 */
public interface CoordinatorStateMachine {
    /** Replays the partition's committed records, and then calls {@link CoordinatorPartition#onLoaded}. */
    interface Loader extends LogReplay.Reader {
        /** The heap that {@code finish} will take, on top of what the loader has charged so far. */
        default long bytesToFinish() {
            return 0;
        }
    }

    CoordinatorPartition partition();

    /** Called once, when the new leader knows the committed end of the log. */
    Loader newLoader();

    /** Called when the leadership ends. Waiting requests must be failed, so that clients find the new coordinator. */
    void unload();

    /** The error that requests get now, or {@code NONE} if the coordinator can serve them. */
    default ErrorCode unavailability() {
        return partition().unavailability();
    }
}
