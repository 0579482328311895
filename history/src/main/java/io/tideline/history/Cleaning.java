package io.tideline.history;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What trimming and compaction were allowed to remove, and what they had to, for one {@link Check}. */
final class Cleaning<V> {
    private record Key(Partition partition, Object key) {}

    /** What is known of the records of one key. An offset of -1 means that there is none. */
    private static final class Versions<V> {
        long lastPresent = -1;
        long lastTombstone = -1;

        /** Those that may have been written at an offset that nobody saw, and purged since. */
        final Set<Sent<V>> unseenTombstones = new HashSet<>();
    }

    private final Map<V, Sent<V>> sent;
    private final Map<Partition, Long> mayBeGoneBelow;
    private final Map<Partition, Long> goneBelow;
    private final Map<Key, Versions<V>> keys = new HashMap<>();

    Cleaning(
            Map<V, Sent<V>> sent,
            Map<Partition, Long> mayBeGoneBelow,
            Map<Partition, Long> goneBelow,
            List<Entry<V>> contents,
            List<Read<V>> reads) {
        this.sent = sent;
        this.mayBeGoneBelow = mayBeGoneBelow;
        this.goneBelow = goneBelow;
        for (Sent<V> one : sent.values()) {
            if (one.isTombstone && (one.fate == Sent.Fate.UNKNOWN || one.fate == Sent.Fate.ACKNOWLEDGED)) {
                versionsOf(one).unseenTombstones.add(one);
                if (one.fate == Sent.Fate.ACKNOWLEDGED) {
                    sawTombstone(one, one.offset);
                }
            }
        }
        for (Entry<V> entry : contents) {
            keyed(entry).ifPresent(one -> {
                Versions<V> versions = versionsOf(one);
                versions.lastPresent = Math.max(versions.lastPresent, entry.offset());
            });
        }
        Stream.concat(contents.stream(), reads.stream().map(Read::entry))
                .forEach(entry -> keyed(entry)
                        .filter(one -> one.isTombstone)
                        .ifPresent(one -> sawTombstone(one, entry.offset())));
    }

    boolean mayHaveRemoved(Entry<V> entry) {
        return entry.offset() < mayBeGoneBelow.getOrDefault(entry.partition(), 0L)
                || keyed(entry)
                        .filter(one -> one.isTombstone || mayBeReplaced(one, entry.offset()))
                        .isPresent();
    }

    /** Why an entry of the contents should not be there, if it should not. */
    Optional<String> revival(Entry<V> entry) {
        long start = goneBelow.getOrDefault(entry.partition(), 0L);
        if (entry.offset() < start) {
            return Optional.of("was trimmed with all below offset " + start);
        }
        // An older tombstone that outlasts a newer one says the same.
        return keyed(entry)
                .filter(one -> !one.isTombstone)
                .map(this::versionsOf)
                .filter(versions -> versions.lastPresent == entry.offset() && versions.lastTombstone > entry.offset())
                .map(versions -> "is the last of its key, which was deleted at offset " + versions.lastTombstone);
    }

    /** A later value that is absent too is no excuse: whatever excuses that one also excuses this. */
    private boolean mayBeReplaced(Sent<V> one, long offset) {
        Versions<V> versions = versionsOf(one);
        return Math.max(versions.lastPresent, versions.lastTombstone) > offset
                || versions.unseenTombstones.stream().anyMatch(tombstone -> mayFollow(tombstone, one));
    }

    private boolean mayFollow(Sent<V> tombstone, Sent<V> one) {
        return tombstone.producer == null || !tombstone.producer.equals(one.producer) || tombstone.rank > one.rank;
    }

    private void sawTombstone(Sent<V> tombstone, long offset) {
        Versions<V> versions = versionsOf(tombstone);
        versions.lastTombstone = Math.max(versions.lastTombstone, offset);
        // Without idempotence, another attempt may have landed later.
        if (tombstone.producer != null) {
            versions.unseenTombstones.remove(tombstone);
        }
    }

    private Optional<Sent<V>> keyed(Entry<V> entry) {
        return Optional.ofNullable(sent.get(entry.value()))
                .filter(one -> one.key != null && one.partition.equals(entry.partition()));
    }

    private Versions<V> versionsOf(Sent<V> one) {
        return keys.computeIfAbsent(new Key(one.partition, requireNonNull(one.key)), unused -> new Versions<>());
    }
}
