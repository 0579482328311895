package io.tideline.coordinator.offsets;

/** A partition as clients name it. */
public record NamedPartition(String topic, int index) implements Comparable<NamedPartition> {
    @Override
    public int compareTo(NamedPartition other) {
        return topic.equals(other.topic) ? Integer.compare(index, other.index) : topic.compareTo(other.topic);
    }
}
