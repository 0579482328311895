package io.tideline.history;

/** A partition of a topic. */
public record Partition(String topic, int index) {
    @Override
    public String toString() {
        return topic + "-" + index;
    }
}
