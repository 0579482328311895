package io.tideline.coordinator.runtime;

import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import java.util.function.LongSupplier;

/** One partition of an internal topic for one leader epoch, from loading to unloading. Owned by the shard's loop. */
public final class CoordinatorPartition {
    private final Leader leader;
    private final CoordinatorContext host;
    private final CoordinatorLog log;
    private final MemoryAccount account;
    private final ThreadOwner owner;
    private boolean loadingHasBegun;
    private boolean isLoaded;

    CoordinatorPartition(Leader leader, CoordinatorContext host, MemoryAccount account, ThreadOwner owner) {
        this.leader = leader;
        this.host = host;
        this.log = new CoordinatorLog(leader, host, owner);
        this.account = account;
        this.owner = owner;
    }

    public Leader leader() {
        return leader;
    }

    public CoordinatorLog log() {
        return log;
    }

    public MemoryAccount account() {
        return account;
    }

    /** Breaks an invariant unless it is called on the shard's loop. */
    public void checkThread() {
        owner.check();
    }

    public boolean hasEnded() {
        return leader.hasEnded();
    }

    /** Shows a reader the committed records again, beside the requests that the loaded coordinator serves. */
    public void replay(LogReplay.Reader reader) {
        new LogReplay(leader, host::schedule, reader).step();
    }

    /** Marks the coordinator as ready for requests. See {@link MemoryAccount#onLoaded} for the argument. */
    public void onLoaded(LongSupplier establishedBytes) {
        owner.check();
        Invariant.check(loadingHasBegun && !isLoaded, "a coordinator was loaded out of turn");
        account.onLoaded(establishedBytes);
        isLoaded = true;
    }

    public ErrorCode unavailability() {
        if (leader.hasEnded()) {
            return ErrorCode.NOT_COORDINATOR;
        }
        return isLoaded ? ErrorCode.NONE : ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
    }

    void start(CoordinatorStateMachine coordinator) {
        leader.watch(() -> onLeaderMoved(coordinator));
        onLeaderMoved(coordinator);
    }

    private void onLeaderMoved(CoordinatorStateMachine coordinator) {
        owner.check();
        if (leader.hasEnded()) {
            coordinator.unload();
        } else if (!loadingHasBegun && leader.knowsEnd()) {
            loadingHasBegun = true;
            CoordinatorStateMachine.Loader loader = coordinator.newLoader();
            account.load(loader, loader::bytesToFinish);
        }
        log.review();
    }
}
