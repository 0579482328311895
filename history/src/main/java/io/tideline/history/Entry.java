package io.tideline.history;

/** A value at an offset of a partition. */
public record Entry<V>(Partition partition, long offset, V value) {
    @Override
    public String toString() {
        return value + " at offset " + offset + " of " + partition;
    }
}
