package io.tideline.coordinator.memory;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Chooses what a {@link MemoryPool} evicts. Least recently used would be the wrong order: in a flood of throwaway ids,
 * an application that has stopped for a moment is soon the oldest.
 *
 * @param retention how long an established candidate must have been idle
 * @param spared for how long the oldest short-lived candidates, which may predate a flood, are kept in preference to
 *     newer ones
 */
public record EvictionOrder(Duration retention, Duration spared) {
    /**
     * One group or transactional id.
     *
     * @param isIdle false if it may be in use, in which case it counts towards the total but is not evicted
     * @param evict evicts it, and returns whether that was appended to the log
     */
    public record Candidate(UsageHistory usage, long bytes, boolean isIdle, long idleMillis, BooleanSupplier evict) {}

    /** Returns whether the candidates' total size is now within the target. */
    public boolean evict(List<Candidate> candidates, MemoryPool pool, long targetBytes) {
        List<Candidate> shortLived = evictable(candidates, UsageHistory.SHORT_LIVED);
        List<Candidate> sparedOnes = spare(shortLived, pool.limitBytes() / 8);
        long leftBytes = bytesOf(candidates);
        leftBytes -= free(shortLived, leftBytes - targetBytes);

        // A longer-lived candidate is never evicted for memory that short-lived ones hold, even if those cannot go yet.
        long lastingBytes = bytesOf(candidates) - bytesOf(byUsage(candidates, UsageHistory.SHORT_LIVED));
        if (pool.isOwn()) {
            long freedBytes = free(
                    evictable(candidates, UsageHistory.SINGLE_RUN), lastingBytes + bytesOf(sparedOnes) - targetBytes);
            long keptBytes = pool.keptLastingBytes(targetBytes, lastingBytes - freedBytes);
            freedBytes += free(evictable(candidates, UsageHistory.LONG_RUNNING), lastingBytes - freedBytes - keptBytes);
            freedBytes += free(evictable(candidates, UsageHistory.RETURNED), lastingBytes - freedBytes - keptBytes);
            lastingBytes -= freedBytes;
            leftBytes -= freedBytes;
        }

        // The spared ones go after all if active clients would otherwise be refused.
        Collections.reverse(sparedOnes);
        leftBytes -= free(sparedOnes, lastingBytes + bytesOf(sparedOnes) - pool.evictAboveBytes());
        return leftBytes <= targetBytes;
    }

    /** Removes and returns the candidates to spare, from a list that has the longest idle first. */
    private List<Candidate> spare(List<Candidate> shortLived, long bytesToSpare) {
        int from = 0;
        while (from < shortLived.size() && shortLived.get(from).idleMillis() >= spared.toMillis()) {
            from++;
        }
        int toExclusive = from;
        for (long bytes = 0; toExclusive < shortLived.size() && bytes < bytesToSpare; toExclusive++) {
            bytes += shortLived.get(toExclusive).bytes();
        }
        List<Candidate> sparedOnes = new ArrayList<>(shortLived.subList(from, toExclusive));
        shortLived.subList(from, toExclusive).clear();
        return sparedOnes;
    }

    /** Returns how many bytes it freed. */
    private static long free(List<Candidate> inOrder, long wantedBytes) {
        long freedBytes = 0;
        for (Iterator<Candidate> next = inOrder.iterator(); freedBytes < wantedBytes && next.hasNext(); ) {
            Candidate one = next.next();
            if (one.evict().getAsBoolean()) {
                freedBytes += one.bytes();
            }
        }
        return freedBytes;
    }

    /** The candidates of one kind that may be evicted, the longest idle first. */
    private List<Candidate> evictable(List<Candidate> candidates, UsageHistory usage) {
        return byUsage(candidates, usage).stream()
                .filter(this::evictable)
                .sorted(Comparator.comparingLong(Candidate::idleMillis).reversed())
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static List<Candidate> byUsage(List<Candidate> candidates, UsageHistory usage) {
        return candidates.stream().filter(one -> one.usage() == usage).toList();
    }

    private static long bytesOf(List<Candidate> candidates) {
        return candidates.stream().mapToLong(Candidate::bytes).sum();
    }

    private boolean evictable(Candidate one) {
        return one.isIdle()
                && (one.usage() == UsageHistory.SHORT_LIVED || one.idleMillis() >= UsageHistory.ABSENCE.toMillis())
                && (!one.usage().isEstablished() || one.idleMillis() >= retention.toMillis());
    }
}
