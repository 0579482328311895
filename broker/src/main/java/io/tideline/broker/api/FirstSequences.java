package io.tideline.broker.api;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps a new producer's first batches in order. A partition takes any sequence from a producer that it does not know.
 * If the first batch is refused, say a moment before this node learns that it leads, the second is already on its way
 * and would be written in front of the first one's retry. So the lowest sequence that was refused is remembered, and
 * none after it is taken first. Owned by the partitions' event loop.
 */
final class FirstSequences {
    private static final int MAX_REMEMBERED = 10_000;

    /** By topic name, as the refusal may have been that there is no such topic yet. */
    record Writer(String topic, int partition, long producerId, short producerEpoch) implements Comparable<Writer> {
        private static final Comparator<Writer> ORDER = Comparator.comparingLong(Writer::producerId)
                .thenComparing(Writer::topic)
                .thenComparingInt(Writer::partition)
                .thenComparingInt(Writer::producerEpoch);

        /** For the hash table, among keys that a client has made to collide. */
        @Override
        public int compareTo(Writer other) {
            return ORDER.compare(this, other);
        }
    }

    private final Map<Writer, Integer> refused = new LinkedHashMap<>();

    void onRefused(Writer writer, int sequence) {
        refused.merge(writer, sequence, Math::min);
        if (refused.size() > MAX_REMEMBERED) {
            refused.remove(refused.keySet().iterator().next());
        }
    }

    void onAppended(Writer writer) {
        refused.remove(writer);
    }

    boolean overtakesRefusedBatch(Writer writer, int sequence) {
        return sequence > refused.getOrDefault(writer, Integer.MAX_VALUE);
    }
}
