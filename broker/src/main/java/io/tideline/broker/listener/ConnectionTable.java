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
 * The open client connections by address. A full node takes a newcomer in place of a connection from an address that has
 * more, so that clients which leak connections cannot keep the others out. For any thread.
 */
final class ConnectionTable {
    /** Its fields are read once, since they change while connections are compared. */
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

    /** Those that are open stay. */
    synchronized void limit(ConnectionLimits next) {
        limits = next;
    }

    /** Returns why not, if a connection cannot be let in. */
    synchronized Optional<String> admit(ConnectionMemory newcomer) {
        int fromAddress = byAddress.getOrDefault(newcomer.address(), Set.of()).size();
        if (size == limits.maxTotal()
                && limits.refusal(0, newcomer.address(), fromAddress).isEmpty()) {
            // With only one more, the two addresses would take the place from each other for ever.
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

    /** One that awaits an answer goes if none is idle, since a consumer that has been leaked goes on polling. */
    private static Optional<ConnectionMemory> longestIdle(Set<ConnectionMemory> connections) {
        return connections.stream()
                .filter(memory -> !memory.isTransferring())
                .map(memory -> new Candidate(memory, memory.awaitsAnswer(), memory.heardNanos()))
                .min(Comparator.comparing(Candidate::awaitsAnswer).thenComparingLong(Candidate::heardNanos))
                .map(Candidate::memory);
    }
}
