package io.tideline.log.replication;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Confirms that this node is still the leader, like Raft's ReadIndex. A new leader would be one of the in-sync
 * followers, and would have stopped following, so the check passes once all of them have answered a
 * {@link LeadershipProbe}. One probe is under way at a time, and serves the callers that asked before it was sent.
 */
final class LeadershipCheck {
    /** Longer than it takes to drop a silent follower. */
    private static final long TIMEOUT_MILLIS = 2_000;

    private final InSyncReplicas isr;
    private final LongConsumer send;
    private final Set<Integer> confirmedBy = new HashSet<>();
    private List<Consumer<Boolean>> waiting = List.of();
    private List<Consumer<Boolean>> next = new ArrayList<>();
    private long number;
    private long ageMillis;

    LeadershipCheck(InSyncReplicas isr, LongConsumer send) {
        this.isr = isr;
        this.send = send;
    }

    void ask(Consumer<Boolean> then) {
        next.add(then);
        review();
    }

    /** Sends the current probe again, for a follower that has reconnected. */
    void repeat() {
        if (isUnderWay()) {
            send.accept(number);
        }
    }

    void onAnswer(int follower, long answered) {
        if (answered == number) {
            confirmedBy.add(follower);
            review();
        }
    }

    boolean isUnderWay() {
        return !waiting.isEmpty();
    }

    void tick(long elapsedMillis) {
        ageMillis += elapsedMillis;
        if (isUnderWay() && ageMillis >= TIMEOUT_MILLIS) {
            fail();
        }
    }

    /** To be called when the ISR may have changed. */
    void review() {
        while (isUnderWay() ? confirmedBy.containsAll(isr.possibleSuccessors()) : !next.isEmpty()) {
            if (isUnderWay()) {
                finish(true);
            } else {
                waiting = next;
                next = new ArrayList<>();
                confirmedBy.clear();
                ageMillis = 0;
                send.accept(++number);
            }
        }
    }

    void fail() {
        waiting = Stream.concat(waiting.stream(), next.stream()).toList();
        next = new ArrayList<>();
        finish(false);
    }

    private void finish(boolean leads) {
        List<Consumer<Boolean>> served = waiting;
        waiting = List.of();
        served.forEach(then -> then.accept(leads));
    }
}
