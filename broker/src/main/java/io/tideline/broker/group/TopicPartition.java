package io.tideline.broker.group;

/** A partition as clients name it. */
record TopicPartition(String topic, int index) implements Comparable<TopicPartition> {
    @Override
    public int compareTo(TopicPartition other) {
        return topic.equals(other.topic) ? Integer.compare(index, other.index) : topic.compareTo(other.topic);
    }
}
