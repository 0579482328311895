package io.tideline.broker.event;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The last events that a node has heard of. Safe for any thread. */
public final class RecentEvents {
    private static final int KEPT = 200;

    /** The time is this node's. */
    public record Dated(Instant time, Event event) {}

    private final Deque<Dated> newestFirst = new ArrayDeque<>();

    public synchronized void add(Event event) {
        newestFirst.addFirst(new Dated(Instant.now(), event));
        if (newestFirst.size() > KEPT) {
            newestFirst.removeLast();
        }
    }

    public synchronized List<Dated> newestFirst() {
        return List.copyOf(newestFirst);
    }
}
