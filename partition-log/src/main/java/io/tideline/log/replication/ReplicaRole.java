package io.tideline.log.replication;

import io.tideline.log.state.EpochEnd;
import io.tideline.log.store.ReplicaLog;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a replica does during one leader epoch. A role that has ended does nothing more, whatever calls back late. */
public abstract sealed class ReplicaRole permits Leader, Follower {
    private final Set<Runnable> watchers = new LinkedHashSet<>();

    /** For reading, up to its high watermark. */
    public abstract ReplicaLog log();

    public abstract int epoch();

    /** Whether consumers may read from this replica. */
    public abstract boolean servesReads();

    /** Runs the watcher whenever the high watermark moves, and when reads are no longer served. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Where an epoch's records end in this log, as a reader that has seen them needs to know; none for a later one. */
    public Optional<EpochEnd> endOf(int epoch) {
        if (epoch < 0 || epoch > epoch()) {
            return Optional.empty();
        }
        EpochEnd found = log().state().endOf(epoch);
        boolean known = epoch < epoch() && found.epoch() != EpochEnd.NO_EPOCH;
        return Optional.of(known ? found : new EpochEnd(epoch, found.endOffset()));
    }

    /** Takes newer metadata in which the leader epoch is the same. */
    abstract void update(ReplicaAssignment assignment);

    /** This replica's durable end has moved. */
    abstract void onDurable();

    /** This replica's durable bounds have changed. */
    abstract void onBounds();

    abstract void end();

    void notifyWatchers() {
        if (!watchers.isEmpty()) {
            List.copyOf(watchers).forEach(Runnable::run);
        }
    }
}
