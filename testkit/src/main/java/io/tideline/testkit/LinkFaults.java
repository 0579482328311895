package io.tideline.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What is wrong with the network at present. Safe for any thread. */
final class LinkFaults {
    private final Set<NetworkLink> cut = new HashSet<>();
    private final Set<Integer> frozen = new HashSet<>();
    private final Map<NetworkLink, Duration> delays = new HashMap<>();
    private final Map<Integer, Queue<CompletableFuture<Void>>> drops = new HashMap<>();

    synchronized void cut(NetworkLink link) {
        cut.add(link);
    }

    synchronized void freeze(int node) {
        frozen.add(node);
    }

    synchronized void thaw(int node) {
        frozen.remove(node);
    }

    synchronized void delay(NetworkLink link, Duration delay) {
        delays.put(link, delay);
    }

    synchronized void dropAcknowledgement(int node, CompletableFuture<Void> dropped) {
        drops.computeIfAbsent(node, unused -> new ArrayDeque<>()).add(dropped);
    }

    synchronized void heal(int node) {
        cut.removeIf(link -> link.touches(node));
        delays.keySet().removeIf(link -> link.touches(node));
        frozen.remove(node);
        while (isDropDue(node)) {
            takeDrop(node).cancel(false);
        }
    }

    synchronized boolean isEmpty() {
        return cut.isEmpty()
                && frozen.isEmpty()
                && drops.isEmpty()
                && delays.values().stream().allMatch(Duration::isZero);
    }

    synchronized boolean carries(NetworkLink link) {
        return !cut.contains(link) && !frozen.contains(link.from()) && !frozen.contains(link.to());
    }

    /** Opening a connection takes a packet each way, and so does being refused. */
    synchronized boolean connects(NetworkLink link) {
        return carries(link) && carries(link.reversed());
    }

    synchronized long delayNanos(NetworkLink link) {
        return delays.getOrDefault(link, Duration.ZERO).toNanos();
    }

    synchronized boolean isDropDue(int node) {
        return drops.containsKey(node);
    }

    synchronized CompletableFuture<Void> takeDrop(int node) {
        Queue<CompletableFuture<Void>> due = requireNonNull(drops.get(node));
        if (due.size() == 1) {
            drops.remove(node);
        }
        return due.remove();
    }
}
