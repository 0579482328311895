package io.tideline.broker.api.fetch;

import io.tideline.log.shard.ReplicaReader;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An incremental fetch session (KIP-227): the partitions that one consumer fetches from this node. Between requests it
 * tracks which of them may have changed, so that idle ones cost a Fetch nothing. A Fetch without a session gets a
 * temporary one. Owned by the shard's loop.
 */
final class FetchSession {
    static final int NO_ID = 0;

    /** A topic goes by its name or by its id, as the request's version has it. */
    record Key(String topic, UUID topicId, int partition) implements Comparable<Key> {
        /** Keeps the hash table fast even if a client sends keys that collide. */
        @Override
        public int compareTo(Key other) {
            return Comparator.comparing(Key::topic)
                    .thenComparing(Key::topicId)
                    .thenComparingInt(Key::partition)
                    .compare(this, other);
        }
    }

    private record SentOffsets(long start, long stable, long highWatermark) {}

    /** One partition. It is either due to be read, or being read, or watching its replica. */
    final class Slot {
        final Key key;
        private final Runnable watcher = this::wake;
        FetchRequest.FetchPartition asked;
        private @Nullable Runnable unwatch;
        private @Nullable SentOffsets sentOffsets;

        private Slot(Key key, FetchRequest.FetchPartition asked) {
            this.key = key;
            this.asked = asked;
        }

        boolean isRepeated() {
            return slots.get(key) != this;
        }

        void watch(ReplicaReader reader) {
            unwatch = reader.watch(watcher);
        }

        /** Records this partition's part of a response, and returns whether an incremental response must include it. */
        boolean settle(PartitionRead read, FetchResponse.PartitionData data) {
            SentOffsets offsets = new SentOffsets(data.logStartOffset(), data.lastStableOffset(), data.highWatermark());
            boolean hasChanged = read.isSettled() || read.hasRecords() || !offsets.equals(sentOffsets);
            sentOffsets = offsets;
            if (read.isSettled() || read.hasRecords() || read.hasUnread()) {
                stopWatching();
                due.add(this);
            } else if (id != NO_ID) {
                watch(read.reader());
            }
            return hasChanged;
        }

        void moveToBack() {
            due.remove(this);
            due.add(this);
        }

        private void wake() {
            // So a session that has been abandoned costs each replica one more call, and no more.
            stopWatching();
            due.add(this);
            onDue.run();
        }

        private void stopWatching() {
            if (unwatch != null) {
                unwatch.run();
                unwatch = null;
            }
        }
    }

    final String principal;
    final boolean byId;
    private final Map<Key, Slot> slots = new HashMap<>();
    private final Set<Slot> due = new LinkedHashSet<>();
    private Runnable onDue = () -> {};
    private boolean isCacheable = true;
    int id = NO_ID;
    int nextEpoch = 1;
    long usedMillis;

    /** From a request's arrival to its answer. */
    boolean busy;

    FetchSession(String principal, boolean byId) {
        this.principal = principal;
        this.byId = byId;
    }

    int size() {
        return slots.size();
    }

    /** False once a request has named a partition twice, or a topic whose name is too long to be valid. */
    boolean isCacheable() {
        return isCacheable;
    }

    void update(FetchRequest request, boolean isFirst) {
        for (FetchRequest.FetchTopic topic : request.topics()) {
            for (FetchRequest.FetchPartition asked : topic.partitions()) {
                Key key = new Key(topic.topic(), topic.topicId(), asked.partition());
                Slot slot = slots.get(key);
                if (slot == null || isFirst) {
                    isCacheable &= slot == null && topic.topic().length() <= TopicNames.MAX_CHARS;
                    slot = new Slot(key, asked);
                    slots.putIfAbsent(key, slot);
                }
                slot.asked = asked;
                slot.wake();
            }
        }
        if (!isFirst) {
            request.forgottenTopicsData()
                    .forEach(topic -> topic.partitions()
                            .forEach(index -> forget(new Key(topic.topic(), topic.topicId(), index))));
        }
    }

    void wakeAll() {
        slots.values().forEach(Slot::wake);
    }

    /** Sets who is sentOffsets when a partition becomes due. */
    void onDue(Runnable listener) {
        onDue = listener;
    }

    boolean hasDue() {
        return !due.isEmpty();
    }

    /** In the order in which they became due. */
    List<Slot> takeDue() {
        List<Slot> taken = List.copyOf(due);
        due.clear();
        return taken;
    }

    void end() {
        slots.values().forEach(Slot::stopWatching);
    }

    private void forget(Key key) {
        Slot slot = slots.remove(key);
        if (slot != null) {
            slot.stopWatching();
            due.remove(slot);
        }
    }
}
