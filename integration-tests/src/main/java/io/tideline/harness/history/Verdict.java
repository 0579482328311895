package io.tideline.harness.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How a topic's contents differ from what its one idempotent writer was promised. A record that was sent but never
 * acknowledged may be present or absent.
 *
 * @param lost acknowledged, and not found at its offset with its value
 * @param duplicated read after another copy of itself
 * @param reordered read after a record that was sent later, or that has the same or a higher offset
 * @param invented read, and never sent
 */
public record Verdict(
        int acknowledged, List<Entry> lost, List<Entry> duplicated, List<Entry> reordered, List<Entry> invented) {

    /** Judges what was read, given in reading order, against a writer that sent sequences 0 to {@code sent - 1}. */
    public static Verdict of(long sent, List<Entry> acknowledged, List<Entry> read) {
        List<Entry> duplicated = new ArrayList<>();
        List<Entry> reordered = new ArrayList<>();
        List<Entry> invented = new ArrayList<>();
        Set<Long> seen = new HashSet<>();
        Map<Integer, Entry> previousByPartition = new HashMap<>();
        for (Entry entry : read) {
            if (entry.sequence() < 0 || entry.sequence() >= sent) {
                invented.add(entry);
            } else if (!seen.add(entry.sequence())) {
                duplicated.add(entry);
            } else {
                Entry previous = previousByPartition.put(entry.partition(), entry);
                if (previous != null
                        && (previous.sequence() > entry.sequence() || previous.offset() >= entry.offset())) {
                    reordered.add(entry);
                }
            }
        }
        Set<Entry> present = new HashSet<>(read);
        List<Entry> lost =
                acknowledged.stream().filter(entry -> !present.contains(entry)).toList();
        return new Verdict(acknowledged.size(), lost, duplicated, reordered, invented);
    }

    /** Throws unless something was acknowledged, and all of it is there once, at its offset and in order. */
    public void assertIntact() {
        if (acknowledged == 0
                || !lost.isEmpty()
                || !duplicated.isEmpty()
                || !reordered.isEmpty()
                || !invented.isEmpty()) {
            throw new AssertionError(toString());
        }
    }

    @Override
    public String toString() {
        return String.join(
                ", ",
                acknowledged + " acknowledged",
                describe(lost, "lost"),
                describe(duplicated, "duplicated"),
                describe(reordered, "reordered"),
                describe(invented, "invented"));
    }

    private static String describe(List<Entry> entries, String fate) {
        return entries.size() + " " + fate + (entries.isEmpty() ? "" : " (first " + entries.get(0) + ")");
    }
}
