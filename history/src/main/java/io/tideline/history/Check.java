package io.tideline.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** One comparison of a history's records with a cluster's contents. */
final class Check<V> {
    private record Writer(String producer, Partition partition) {}

    private final Map<V, Sent<V>> sent;
    private final List<Entry<V>> contents;
    private final Cleaning<V> cleaning;

    /** The contents, and in their gaps what was acknowledged or read and has rightly been removed. */
    private final Map<Partition, NavigableMap<Long, V>> logs = new LinkedHashMap<>();

    private final Set<Entry<V>> lost = new HashSet<>();
    private final List<Anomaly> anomalies = new ArrayList<>();

    Check(Map<V, Sent<V>> sent, List<Entry<V>> contents, Cleaning<V> cleaning) {
        this.sent = sent;
        this.contents = contents;
        this.cleaning = cleaning;
    }

    List<Anomaly> run(List<Read<V>> reads) {
        contents.forEach(this::addContent);
        for (Sent<V> one : sent.values()) {
            if (one.fate == Sent.Fate.ACKNOWLEDGED) {
                requireAccountedFor(new Entry<>(one.partition, one.offset, one.value), "was acknowledged");
            }
        }
        reads.forEach(read -> requireAccountedFor(read.entry(), "was read by " + read.consumer()));
        checkLogs();
        reads.forEach(this::checkStep);
        return anomalies;
    }

    private void addContent(Entry<V> entry) {
        NavigableMap<Long, V> log = logOf(entry.partition());
        if (!log.isEmpty() && log.lastKey() >= entry.offset()) {
            report(Anomaly.Kind.REWOUND, entry + " came after offset " + log.lastKey() + " in the last reading");
        }
        log.putIfAbsent(entry.offset(), entry.value());
        cleaning.revival(entry).ifPresent(why -> report(Anomaly.Kind.REVIVED, entry + " " + why));
    }

    private void requireAccountedFor(Entry<V> entry, String why) {
        NavigableMap<Long, V> log = logOf(entry.partition());
        V there = log.get(entry.offset());
        if (there == null && cleaning.mayHaveRemoved(entry)) {
            log.put(entry.offset(), entry.value());
        } else if (!entry.value().equals(there) && lost.add(entry)) {
            report(
                    Anomaly.Kind.LOST,
                    entry + " " + why + ", and that offset now has " + (there == null ? "nothing" : there));
        }
    }

    private void checkLogs() {
        Set<V> seen = new HashSet<>();
        Map<Writer, Integer> lastRanks = new HashMap<>();
        logs.forEach((partition, log) ->
                log.forEach((offset, value) -> checkEntry(new Entry<>(partition, offset, value), seen, lastRanks)));
    }

    private void checkEntry(Entry<V> entry, Set<V> seen, Map<Writer, Integer> lastRanks) {
        Sent<V> one = sent.get(entry.value());
        if (one == null || !one.partition.equals(entry.partition())) {
            report(Anomaly.Kind.UNEXPECTED, entry + " was never sent there");
        } else if (one.fate == Sent.Fate.REFUSED || one.fate == Sent.Fate.DELETED) {
            report(Anomaly.Kind.UNEXPECTED, entry + " was " + one.fate.name().toLowerCase(Locale.ROOT));
        } else if (one.producer != null && !seen.add(entry.value())) {
            report(Anomaly.Kind.DUPLICATED, entry + " is a second copy");
        } else if (one.producer != null
                && lastRanks.merge(new Writer(one.producer, one.partition), one.rank, Math::max) > one.rank) {
            report(Anomaly.Kind.REORDERED, entry + " follows a value that " + one.producer + " sent later");
        }
    }

    private void checkStep(Read<V> read) {
        Entry<V> entry = read.entry();
        read.previousOffset().ifPresent(previous -> {
            String step = read.consumer() + " went from offset " + previous + " to " + entry;
            if (entry.offset() <= previous) {
                report(Anomaly.Kind.REWOUND, step);
            } else if (hasLastingRecordBetween(entry.partition(), previous, entry.offset())) {
                report(Anomaly.Kind.SKIPPED, step);
            }
        });
    }

    /** Each replica cleans in its own time, so a consumer may have missed what the last reading still found. */
    private boolean hasLastingRecordBetween(Partition partition, long after, long before) {
        return logOf(partition).subMap(after, false, before, false).entrySet().stream()
                .anyMatch(
                        passed -> !cleaning.mayHaveRemoved(new Entry<>(partition, passed.getKey(), passed.getValue())));
    }

    private NavigableMap<Long, V> logOf(Partition partition) {
        return logs.computeIfAbsent(partition, unused -> new TreeMap<>());
    }

    private void report(Anomaly.Kind kind, String description) {
        anomalies.add(new Anomaly(kind, description));
    }
}
