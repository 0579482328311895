package io.tideline.broker.transaction;

import io.tideline.protocol.ErrorCode;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a request does to a transactional id. These are all the rules, and they touch nothing.
 *
 * @param next to be stored before the answer is given; null if nothing changes
 * @param postponed whether to ask again once the markers of the present transaction are written
 */
record Ruling(ErrorCode error, @Nullable Transaction next, boolean postponed) {
    private static final Ruling AS_IT_IS = refuse(ErrorCode.NONE);
    private static final Ruling LATER = new Ruling(ErrorCode.CONCURRENT_TRANSACTIONS, null, true);

    /** A producer starts, with no identity, or recovers from an error, with the one that it had. */
    static Ruling onStart(
            @Nullable Transaction now, Identity had, int timeoutMillis, LongSupplier newIds, long nowMillis) {
        if (now == null) {
            return store(Transaction.first(newIds.getAsLong(), timeoutMillis, nowMillis));
        }
        boolean recovers = had.id() >= 0;
        if (recovers && !had.equals(now.holder()) && !had.equals(now.former())) {
            return refuse(ErrorCode.PRODUCER_FENCED);
        }
        if (now.phase() == Phase.OPEN) {
            return new Ruling(LATER.error, now.atNextEpoch(recovers, newIds).decided(false, nowMillis), true);
        }
        if (now.phase().isEnding()) {
            return LATER;
        }
        return store((recovers && had.equals(now.former()) ? now : now.atNextEpoch(recovers, newIds))
                .afresh(timeoutMillis, nowMillis));
    }

    /** With {@code adds} false, this only finds out whether the partitions are in an open transaction. */
    static Ruling onInclude(@Nullable Transaction now, Identity sender, Scope scope, boolean adds, long nowMillis) {
        if (now == null || now.check(sender) != ErrorCode.NONE) {
            return refuse(now == null ? ErrorCode.INVALID_PRODUCER_ID_MAPPING : now.check(sender));
        }
        if (now.phase() == Phase.OPEN && now.scope().partitions().containsAll(scope.partitions())) {
            return AS_IT_IS;
        }
        if (!adds) {
            return refuse(ErrorCode.INVALID_TXN_STATE);
        }
        return now.phase().isEnding() ? LATER : store(now.including(scope, nowMillis));
    }

    /** With {@code movesEpoch}, nothing that the producer has sent so far can ever be taken again. */
    static Ruling onEnd(
            @Nullable Transaction now,
            Identity sender,
            boolean commits,
            boolean movesEpoch,
            LongSupplier newIds,
            long nowMillis) {
        if (now == null) {
            return refuse(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        }
        Ruling repeated = now.phase().isDecided(commits) ? AS_IT_IS : refuse(ErrorCode.INVALID_TXN_STATE);
        if (movesEpoch && sender.equals(now.former()) && now.phase() != Phase.NONE) {
            return repeated;
        }
        if (now.check(sender) != ErrorCode.NONE) {
            return refuse(now.check(sender));
        }
        if (now.phase() == Phase.OPEN) {
            return store((movesEpoch ? now.atNextEpoch(true, newIds) : now).decided(commits, nowMillis));
        }
        if (!movesEpoch) {
            return repeated;
        }
        if (commits) {
            return refuse(ErrorCode.INVALID_TXN_STATE);
        }
        // The producer cannot know whether a write of its own has yet to open one, so that has to be fenced.
        return now.phase().isEnding()
                ? LATER
                : store(now.atNextEpoch(true, newIds).decided(false, nowMillis).ended(nowMillis));
    }

    private static Ruling refuse(ErrorCode error) {
        return new Ruling(error, null, false);
    }

    private static Ruling store(Transaction next) {
        return new Ruling(ErrorCode.NONE, next, false);
    }
}
