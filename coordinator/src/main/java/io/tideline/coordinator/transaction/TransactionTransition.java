package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The transaction state machine, as pure functions from a state and a request to the next state and a response.
 *
 * @param next the state to store before responding; null if nothing changes
 */
record TransactionTransition(ErrorCode error, @Nullable TransactionMetadata next, Timing timing) {
    /** What the answer waits for. */
    enum Timing {
        /** The commit of the id's latest change. */
        STATE,
        /** Confirmation of the leadership, since a successor might have newer state. */
        LEADERSHIP,
        /** The markers of the current transaction, after which the request is decided again. */
        MARKERS,
        /** As {@link #LEADERSHIP}, but the producer is told to retry until a grace period has expired. */
        GRACE
    }

    /**
     * Needs no leadership check: if a deposed coordinator allows a write, the partition still knows the latest marker.
     */
    private static final TransactionTransition INCLUDED = new TransactionTransition(ErrorCode.NONE, null, Timing.STATE);

    private static final TransactionTransition REPEATED =
            new TransactionTransition(ErrorCode.NONE, null, Timing.LEADERSHIP);
    private static final TransactionTransition LATER =
            new TransactionTransition(ErrorCode.CONCURRENT_TRANSACTIONS, null, Timing.MARKERS);

    /** Kafka's producer can send a commit ahead of its first batch, and the refusal is fatal to it. */
    private static final TransactionTransition EARLY_COMMIT =
            new TransactionTransition(ErrorCode.INVALID_TXN_STATE, null, Timing.GRACE);

    /**
     * InitProducerId. A new producer sends no id and epoch; one that recovers from an error sends those that it had.
     */
    static TransactionTransition onStart(
            @Nullable TransactionMetadata now,
            ProducerIdAndEpoch had,
            int timeoutMillis,
            LongSupplier newIds,
            long nowMillis) {
        if (now == null) {
            return store(TransactionMetadata.first(newIds.getAsLong(), timeoutMillis, nowMillis));
        }
        boolean recovers = had.id() >= 0;
        if (recovers && !had.equals(now.holder()) && !had.equals(now.former())) {
            return refuse(ErrorCode.PRODUCER_FENCED);
        }
        if (now.phase() == TransactionPhase.OPEN) {
            return new TransactionTransition(
                    LATER.error, now.atNextEpoch(recovers, newIds).decided(false, nowMillis), Timing.MARKERS);
        }
        if (now.phase().isEnding()) {
            return LATER;
        }
        return store((recovers && had.equals(now.former()) ? now : now.atNextEpoch(recovers, newIds))
                .afresh(timeoutMillis, nowMillis));
    }

    /**
     * AddPartitionsToTxn. With {@code adds} false, it only verifies that the partitions are in the open transaction.
     */
    static TransactionTransition onInclude(
            @Nullable TransactionMetadata now,
            ProducerIdAndEpoch sender,
            TransactionPartitions scope,
            boolean adds,
            long nowMillis) {
        if (now == null || now.check(sender) != ErrorCode.NONE) {
            return refuse(now == null ? ErrorCode.INVALID_PRODUCER_ID_MAPPING : now.check(sender));
        }
        if (now.phase() == TransactionPhase.OPEN && now.scope().partitions().containsAll(scope.partitions())) {
            return INCLUDED;
        }
        if (!adds) {
            return refuse(ErrorCode.INVALID_TXN_STATE);
        }
        return now.phase().isEnding() ? LATER : store(now.including(scope, nowMillis));
    }

    /** EndTxn. With {@code bumpsEpoch} (KIP-890), everything that the producer has sent so far is fenced. */
    static TransactionTransition onEnd(
            @Nullable TransactionMetadata now,
            ProducerIdAndEpoch sender,
            boolean commits,
            boolean bumpsEpoch,
            LongSupplier newIds,
            long nowMillis) {
        if (now == null) {
            return refuse(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        }
        TransactionTransition repeated =
                now.phase().isDecided(commits) ? REPEATED : refuse(ErrorCode.INVALID_TXN_STATE);
        if (bumpsEpoch && sender.id() >= 0 && sender.equals(now.former()) && now.phase() != TransactionPhase.NONE) {
            // The transaction has timed out. Kafka's clients recover from this error, but not from INVALID_TXN_STATE.
            return commits && now.phase().isDecided(false) ? refuse(ErrorCode.INVALID_PRODUCER_EPOCH) : repeated;
        }
        if (now.check(sender) != ErrorCode.NONE) {
            return refuse(now.check(sender));
        }
        if (now.phase() == TransactionPhase.OPEN) {
            return store((bumpsEpoch ? now.atNextEpoch(true, newIds) : now).decided(commits, nowMillis));
        }
        if (!bumpsEpoch) {
            return repeated;
        }
        if (commits) {
            return EARLY_COMMIT;
        }
        // A write that is still in flight could open a transaction after this abort, so the epoch is bumped to fence
        // it.
        return now.phase().isEnding()
                ? LATER
                : store(now.atNextEpoch(true, newIds).abortedUnopened(nowMillis));
    }

    private static TransactionTransition refuse(ErrorCode error) {
        return new TransactionTransition(error, null, Timing.LEADERSHIP);
    }

    private static TransactionTransition store(TransactionMetadata next) {
        return new TransactionTransition(ErrorCode.NONE, next, Timing.STATE);
    }
}
