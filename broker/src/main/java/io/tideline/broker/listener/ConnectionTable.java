package io.tideline.broker.listener;

import io.tideline.broker.config.ConnectionLimits;
import io.tideline.broker.listener.ListenerMeters.Cause;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The open client connections by address. At the limit, a new connection displaces one from an address that has more,
 * so that clients which leak connections cannot keep the others out. Safe for any thread.
 */
final class ConnectionTable {
    /** A snapshot, since the fields change while connections are compared. */
    private record Candidate(ConnectionMemory memory, boolean awaitsAnswer, long heardNanos) {}

    private ConnectionLimits limits;
    private final Map<String, Set<ConnectionMemory>> byAddress = new HashMap<>();
    private int size;

    ConnectionTable(ConnectionLimits limits) {
        this.limits = limits;
    }

    synchronized ConnectionLimits limits() {
        return limits;
    }

    /** Changes the limits. Open connections stay. */
    synchronized void limit(ConnectionLimits next) {
        limits = next;
    }

    /** Registers a connection, or returns why it is refused. */
    synchronized Optional<String> admit(ConnectionMemory newcomer) {
        int fromAddress = byAddress.getOrDefault(newcomer.address(), Set.of()).size();
        if (size == limits.maxTotal()
                && limits.refusal(0, newcomer.address(), fromAddress).isEmpty()) {
            // With a margin of only one, two addresses would displace each other for ever.
            longestIdleOfTheBusiestAddress(fromAddress + 2).ifPresent(this::displace);
        }
        Optional<String> refusal = limits.refusal(size, newcomer.address(), fromAddress);
        if (refusal.isEmpty()) {
            byAddress
                    .computeIfAbsent(newcomer.address(), any -> new HashSet<>())
                    .add(newcomer);
            size++;
        }
        return refusal;
    }

    synchronized void remove(ConnectionMemory memory) {
        Set<ConnectionMemory> ofAddress = byAddress.get(memory.address());
        if (ofAddress != null && ofAddress.remove(memory)) {
            size--;
            if (ofAddress.isEmpty()) {
                byAddress.remove(memory.address());
            }
        }
    }

    synchronized int size() {
        return size;
    }

    synchronized List<ConnectionMemory> all() {
        return byAddress.values().stream().flatMap(Set::stream).toList();
    }

    private void displace(ConnectionMemory memory) {
        remove(memory);
        memory.evict(Cause.TOO_MANY, "it makes way for an address that has fewer connections: " + limits.whyFull());
    }

    private Optional<ConnectionMemory> longestIdleOfTheBusiestAddress(int leastCount) {
        return byAddress.values().stream()
                .filter(ofAddress -> ofAddress.size() >= leastCount)
                .sorted(Comparator.comparingInt(ofAddress -> -ofAddress.size()))
                .flatMap(ofAddress -> longestIdle(ofAddress).stream())
                .findFirst();
    }

    /** If none is idle, one that awaits a response is chosen, since a leaked consumer goes on polling. */
    private static Optional<ConnectionMemory> longestIdle(Set<ConnectionMemory> connections) {
        return connections.stream()
                .filter(memory -> !memory.isTransferring())
                .map(memory -> new Candidate(memory, memory.awaitsAnswer(), memory.heardNanos()))
                .min(Comparator.comparing(Candidate::awaitsAnswer).thenComparingLong(Candidate::heardNanos))
                .map(Candidate::memory);
    }
}
