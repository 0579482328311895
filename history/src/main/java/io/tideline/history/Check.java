package io.tideline.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** One comparison of a history with a cluster's contents. */
final class Check<V> {
    private record Writer(String producer, Partition partition) {}

    private final Map<V, Sent<V>> sent;
    private final List<Entry<V>> contents;
    private final Map<Partition, NavigableMap<Long, V>> logs = new HashMap<>();
    private final Set<Entry<V>> lost = new HashSet<>();
    private final List<Anomaly> anomalies = new ArrayList<>();

    Check(Map<V, Sent<V>> sent, List<Entry<V>> contents) {
        this.sent = sent;
        this.contents = contents;
    }

    Verdict run(List<Read<V>> reads) {
        checkContents();
        int acknowledged = 0;
        for (Sent<V> one : sent.values()) {
            if (one.fate == Sent.Fate.ACKNOWLEDGED) {
                acknowledged++;
                requirePresent(new Entry<>(one.partition, one.offset, one.value), "was acknowledged");
            }
        }
        reads.forEach(this::checkRead);
        return new Verdict(acknowledged, anomalies);
    }

    private void checkContents() {
        Set<V> seen = new HashSet<>();
        Map<Writer, Integer> lastRanks = new HashMap<>();
        for (Entry<V> entry : contents) {
            NavigableMap<Long, V> log = logOf(entry.partition());
            if (!log.isEmpty() && log.lastKey() >= entry.offset()) {
                report(Anomaly.Kind.REWOUND, entry + " came after offset " + log.lastKey() + " in the last reading");
            }
            log.putIfAbsent(entry.offset(), entry.value());
            Sent<V> one = sent.get(entry.value());
            if (one == null || !one.partition.equals(entry.partition())) {
                report(Anomaly.Kind.UNEXPECTED, entry + " was never sent there");
            } else if (one.fate == Sent.Fate.REFUSED || one.fate == Sent.Fate.DELETED) {
                report(
                        Anomaly.Kind.UNEXPECTED,
                        entry + " was " + one.fate.name().toLowerCase(Locale.ROOT));
            } else if (one.producer != null && !seen.add(entry.value())) {
                report(Anomaly.Kind.DUPLICATED, entry + " is a second copy");
            } else if (one.producer != null
                    && lastRanks.merge(new Writer(one.producer, one.partition), one.rank, Math::max) > one.rank) {
                report(Anomaly.Kind.REORDERED, entry + " follows a value that " + one.producer + " sent later");
            }
        }
    }

    private void checkRead(Read<V> read) {
        Entry<V> entry = read.entry();
        requirePresent(entry, "was read by " + read.consumer());
        read.previousOffset().ifPresent(previous -> {
            Long next = logOf(entry.partition()).higherKey(previous);
            String step = read.consumer() + " went from offset " + previous + " to " + entry;
            if (entry.offset() <= previous) {
                report(Anomaly.Kind.REWOUND, step);
            } else if (next != null && next < entry.offset()) {
                report(Anomaly.Kind.SKIPPED, step);
            }
        });
    }

    private void requirePresent(Entry<V> entry, String why) {
        V there = logOf(entry.partition()).get(entry.offset());
        if (!entry.value().equals(there) && lost.add(entry)) {
            report(
                    Anomaly.Kind.LOST,
                    entry + " " + why + ", and that offset now has " + (there == null ? "nothing" : there));
        }
    }

    private NavigableMap<Long, V> logOf(Partition partition) {
        return logs.computeIfAbsent(partition, unused -> new TreeMap<>());
    }

    private void report(Anomaly.Kind kind, String description) {
        anomalies.add(new Anomaly(kind, description));
    }
}
