package io.tideline.coordinator.offsets;

/** A partition identified by its topic's name rather than its id. */
public record NamedPartition(String topic, int index) implements Comparable<NamedPartition> {
    @Override
    public int compareTo(NamedPartition other) {
        return topic.equals(other.topic) ? Integer.compare(index, other.index) : topic.compareTo(other.topic);
    }
}
