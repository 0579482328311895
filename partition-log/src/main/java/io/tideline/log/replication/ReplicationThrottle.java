package io.tideline.log.replication;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Limits what a node's leaders together send to followers that are catching up. It hands out credit, in turns, to the
 * follower cursors that have run out. Its timer runs only while some is being used.
 */
final class ReplicationThrottle {
    /** Short, and the shares small, since live records wait for the follower's journal to take each burst. */
    static final long TICK_MILLIS = 10;

    private static final long TICKS_PER_REVIEW = 10;
    private static final long MAX_SHARE_BYTES = 512 << 10;

    private final ReplicationContext context;
    private final Queue<FollowerCursor> waiting = new ArrayDeque<>();
    private long bytesPerTick = Integer.MAX_VALUE;
    private long allowance = bytesPerTick;
    private boolean ticking;
    private long ticks;

    ReplicationThrottle(ReplicationContext context) {
        this.context = context;
    }

    void limit(long bytesPerSecond) {
        bytesPerTick = Math.max(1, bytesPerSecond / (1000 / TICK_MILLIS));
        allowance = ticking ? Math.min(allowance, bytesPerTick) : bytesPerTick;
    }

    void await(FollowerCursor cursor) {
        waiting.add(cursor);
        if (!ticking) {
            ticking = true;
            context.schedule(this::tick, TICK_MILLIS);
        }
        dispense();
    }

    void giveBack(long bytes) {
        allowance = Math.min(bytesPerTick, allowance + Math.min(bytes, MAX_SHARE_BYTES));
        dispense();
    }

    private void tick() {
        allowance = bytesPerTick;
        ticking = !waiting.isEmpty();
        if (ticking) {
            context.schedule(this::tick, TICK_MILLIS);
        }
        if (++ticks % TICKS_PER_REVIEW == 0) {
            resumeThoseThatNeedNoCredit();
        }
        dispense();
    }

    private void resumeThoseThatNeedNoCredit() {
        List<FollowerCursor> freed =
                waiting.stream().filter(cursor -> !cursor.needsCredit()).toList();
        waiting.removeIf(cursor -> !cursor.needsCredit());
        freed.forEach(cursor -> cursor.resume(0));
    }

    private void dispense() {
        while (allowance > 0 && !waiting.isEmpty()) {
            FollowerCursor next = waiting.remove();
            long share = next.needsCredit() ? Math.min(allowance, MAX_SHARE_BYTES) : 0;
            allowance -= share;
            next.resume(share);
        }
    }
}
