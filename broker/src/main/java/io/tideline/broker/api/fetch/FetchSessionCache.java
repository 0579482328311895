package io.tideline.broker.api.fetch;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/** A node's fetch sessions, as far as it has memory for them. A consumer without one names all its partitions each time. */
public final class FetchSessionCache {
    private static final int FIRST_EPOCH = 0;
    private static final int FINAL_EPOCH = -1;

    /** A session that has been used since is not given up for another. */
    private static final long ABANDONED_MILLIS = 120_000;

    private static final int BYTES_PER_PARTITION = 400;

    /** What a session itself counts for. */
    private static final int PARTITIONS_PER_SESSION = 4;

    /** Why a request cannot go on with its session. The consumer then begins another. */
    record Refused(ErrorCode error) implements Outcome {}

    record Granted(FetchSession session, boolean isFirst) implements Outcome {}

    sealed interface Outcome {}

    private final long mostPartitions;
    private final LongSupplier nowMillis;
    private final RandomGenerator random;
    private final Map<Integer, FetchSession> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private long partitions;

    public FetchSessionCache(long memoryBytes, LongSupplier nowMillis, RandomGenerator random) {
        this.mostPartitions = memoryBytes / BYTES_PER_PARTITION;
        this.nowMillis = nowMillis;
        this.random = random;
    }

    /** Applies a request to its session, which is then busy until {@link #release}. */
    Outcome admit(FetchRequest request, String principal, boolean byId) {
        FetchSession named = leastRecentFirst.get(request.sessionId());
        FetchSession own = named != null && named.principal.equals(principal) ? named : null;
        if (request.sessionEpoch() == FIRST_EPOCH || request.sessionEpoch() == FINAL_EPOCH) {
            if (own != null) {
                close(own);
            }
            FetchSession fresh = new FetchSession(principal, byId);
            fresh.update(request, true);
            if (request.sessionEpoch() == FIRST_EPOCH
                    && fresh.isCacheable()
                    && makeRoom(fresh.size() + PARTITIONS_PER_SESSION)) {
                open(fresh);
            }
            return grant(fresh, true);
        }
        if (own == null || own.byId != byId) {
            return new Refused(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
        }
        if (own.busy || request.sessionEpoch() != own.nextEpoch) {
            return new Refused(ErrorCode.INVALID_FETCH_SESSION_EPOCH);
        }
        int before = own.size();
        own.update(request, false);
        own.nextEpoch = own.nextEpoch == Integer.MAX_VALUE ? 1 : own.nextEpoch + 1;
        own.usedMillis = nowMillis.getAsLong();
        partitions += own.size() - before;
        if (!makeRoom(0) || !own.isCacheable()) {
            close(own);
            return new Refused(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
        }
        return grant(own, false);
    }

    void release(FetchSession session) {
        session.busy = false;
        session.onDue(() -> {});
        if (session.id == FetchSession.NO_ID) {
            session.end();
        }
    }

    private Granted grant(FetchSession session, boolean isFirst) {
        session.busy = true;
        session.usedMillis = nowMillis.getAsLong();
        return new Granted(session, isFirst);
    }

    private void open(FetchSession session) {
        do {
            session.id = random.nextInt(1, Integer.MAX_VALUE);
        } while (leastRecentFirst.putIfAbsent(session.id, session) != null);
        partitions += session.size() + PARTITIONS_PER_SESSION;
    }

    private boolean makeRoom(int more) {
        while (!leastRecentFirst.isEmpty()) {
            FetchSession eldest = leastRecentFirst.values().iterator().next();
            if (nowMillis.getAsLong() - eldest.usedMillis < ABANDONED_MILLIS) {
                break;
            }
            close(eldest);
        }
        return partitions + more <= mostPartitions;
    }

    private void close(FetchSession session) {
        leastRecentFirst.remove(session.id);
        partitions -= session.size() + PARTITIONS_PER_SESSION;
        session.id = FetchSession.NO_ID;
        if (!session.busy) {
            session.end();
        }
    }
}
