package io.tideline.coordinator.runtime;

import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.ErrorCode;

/**
 * What a kind of coordinator keeps for one partition of its internal topic. The {@link CoordinatorRuntime} makes one for each
 * leadership, and never reuses it.
 */
public interface CoordinatorStateMachine {
    /** Is shown the partition's committed records, and must then call {@link CoordinatorPartition#onLoaded} to be given requests. */
    interface Loader extends LogReplay.Reader {
        /** The heap that it will take when it is told to finish, on top of what it has charged so far. */
        default long bytesToFinish() {
            return 0;
        }
    }

    CoordinatorPartition partition();

    /** Is called once, when the leader knows where the log ends. */
    Loader newLoader();

    /** The leadership has ended, so the requests that wait are to be sent to the next coordinator. */
    void unload();

    /** Why it answers no requests now, if it does not. */
    default ErrorCode unavailability() {
        return partition().unavailability();
    }
}
