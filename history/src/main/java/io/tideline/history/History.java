package io.tideline.history;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the clients of a cluster sent, were told and read. It knows no client library: call it beside any. Safe for any
 * thread.
 *
 * @param <V> the values, which are compared by {@code equals} and must each be sent only once
 */
public final class History<V> {
    private final LongSupplier nanoTime;
    private final Map<V, Sent<V>> sent = new LinkedHashMap<>();
    private final List<Read<V>> reads = new ArrayList<>();
    private final Map<Reader, Long> positions = new HashMap<>();
    private final Map<Partition, List<Long>> acknowledgedNanos = new LinkedHashMap<>();
    private final Map<Partition, Long> mayBeGoneBelow = new HashMap<>();
    private final Map<Partition, Long> goneBelow = new HashMap<>();
    private final Map<String, GroupHistory> groups = new LinkedHashMap<>();

    private record Reader(String consumer, Partition partition) {}

    public History() {
        this(System::nanoTime);
    }

    /** On a clock of the caller's, for {@link #longestPause}. */
    public History(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** To be called before an idempotent producer sends a value, in the order in which it sends them. */
    public Send send(String producer, Partition partition, V value) {
        return add(producer, partition, value);
    }

    /** The same for a producer that is not idempotent, whose retries may repeat and reorder values. */
    public Send sendAtLeastOnce(Partition partition, V value) {
        return add(null, partition, value);
    }

    /** To be called for each record that a consumer is given, in order. */
    public synchronized void read(String consumer, Entry<V> entry) {
        Long previous = positions.put(new Reader(consumer, entry.partition()), entry.offset());
        reads.add(new Read<>(consumer, entry, previous == null ? OptionalLong.empty() : OptionalLong.of(previous)));
    }

    /** A consumer has moved, or been given the partition anew, so its next record may be any. */
    public synchronized void seek(String consumer, Partition partition) {
        positions.remove(new Reader(consumer, partition));
    }

    /**
     * The records below an offset may be gone: retention has moved the log's start there, or a DeleteRecords is about to
     * be sent.
     */
    public synchronized void mayBeTrimmed(Partition partition, long endExclusive) {
        mayBeGoneBelow.merge(partition, endExclusive, Math::max);
    }

    /** The records below an offset must be gone: a DeleteRecords has been acknowledged. */
    public synchronized void trimmed(Partition partition, long endExclusive) {
        mayBeTrimmed(partition, endExclusive);
        goneBelow.merge(partition, endExclusive, Math::max);
    }

    /** The part of this history that is about one consumer group. */
    public synchronized GroupHistory group(String name) {
        return groups.computeIfAbsent(name, GroupHistory::new);
    }

    /** A topic's deletion has been confirmed. Nothing sent to it so far may appear again, under a namesake either. */
    public synchronized void deleted(String topic) {
        sent.values().stream()
                .filter(one -> one.partition.topic().equals(topic))
                .forEach(one -> one.fate = Sent.Fate.DELETED);
        reads.removeIf(read -> read.entry().partition().topic().equals(topic));
        positions.keySet().removeIf(reader -> reader.partition().topic().equals(topic));
        Stream.of(acknowledgedNanos, mayBeGoneBelow, goneBelow)
                .forEach(map ->
                        map.keySet().removeIf(partition -> partition.topic().equals(topic)));
        groups.values().forEach(group -> group.deleted(topic));
    }

    /**
     * The longest time that any one partition went without an acknowledgement, of the gaps that end after a moment on this
     * history's clock. It means something only while every partition is written to steadily.
     *
     * @throws IllegalStateException if a partition has had none since
     */
    public synchronized Duration longestPause(long sinceNanos) {
        long longest = 0;
        for (Map.Entry<Partition, List<Long>> partition : acknowledgedNanos.entrySet()) {
            List<Long> times = partition.getValue();
            if (times.isEmpty() || times.get(times.size() - 1) - sinceNanos <= 0) {
                throw new IllegalStateException(
                        "Partition " + partition.getKey() + " has acknowledged nothing since then");
            }
            for (int i = times.size() - 1; i >= 0 && times.get(i) - sinceNanos > 0; i--) {
                longest = Math.max(longest, times.get(i) - (i == 0 ? sinceNanos : times.get(i - 1)));
            }
        }
        return Duration.ofNanos(longest);
    }

    /**
     * Judges a cluster once it has healed and its clients have stopped.
     *
     * @param contents every record of the partitions in this history, as a new consumer reads them from the start
     */
    public synchronized Verdict check(List<Entry<V>> contents) {
        Cleaning<V> cleaning = new Cleaning<>(sent, mayBeGoneBelow, goneBelow, contents, reads);
        List<Anomaly> anomalies = new ArrayList<>(new Check<>(sent, contents, cleaning).run(reads));
        groups.values().forEach(group -> anomalies.addAll(group.check()));
        long acknowledged = sent.values().stream()
                .filter(one -> one.fate == Sent.Fate.ACKNOWLEDGED)
                .count();
        return new Verdict(Math.toIntExact(acknowledged), anomalies);
    }

    private synchronized Send add(@Nullable String producer, Partition partition, V value) {
        Sent<V> one = new Sent<>(producer, partition, value, sent.size());
        if (sent.putIfAbsent(value, one) != null) {
            throw new IllegalArgumentException("The value " + value + " has been sent before: make each one unique.");
        }
        List<Long> times = acknowledgedNanos.computeIfAbsent(partition, unused -> new ArrayList<>());
        return new Send() {
            @Override
            public void acknowledged(long offset) {
                synchronized (History.this) {
                    one.settle(Sent.Fate.ACKNOWLEDGED, offset);
                    times.add(nanoTime.getAsLong());
                }
            }

            @Override
            public void refused() {
                synchronized (History.this) {
                    one.settle(Sent.Fate.REFUSED, -1);
                }
            }

            @Override
            public Send keyed(Object key) {
                synchronized (History.this) {
                    one.key = key;
                }
                return this;
            }

            @Override
            public Send tombstone(Object key) {
                synchronized (History.this) {
                    one.isTombstone = true;
                    return keyed(key);
                }
            }
        };
    }
}
