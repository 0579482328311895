package io.tideline.coordinator.memory;

/**
 * The loaded partitions of which a node is the preferred leader, or the ones that it has inherited, at one moment. The two
 * pools are limited apart, so a failover puts no pressure on the node's own partitions.
 *
 * @param protectedBytes what the node was handed and did not admit. Where that is too much, the thresholds move up to it.
 * @param isCrowding whether it is so far over its limit that an inherited partition cannot be loaded
 */
public record MemoryPool(boolean isOwn, long limitBytes, long usedBytes, long protectedBytes, boolean isCrowding) {
    public long evictAboveBytes() {
        return Math.max(usualBytes(), protectedBytes);
    }

    boolean isOverfull() {
        return protectedBytes > usualBytes();
    }

    /**
     * How much all but the short-lived may take before established ones that are past their retention go. A limit that has shrunk is no fault of those that were
     * there, so they stay until others need the room.
     *
     * @param lastingBytes what they take now
     */
    long keptLastingBytes(long targetBytes, long lastingBytes) {
        if (!isOverfull()) {
            return Math.max(targetBytes, protectedBytes);
        }
        return isCrowding || lastingBytes > protectedBytes + limitBytes / 64 ? usualBytes() : Long.MAX_VALUE;
    }

    private long usualBytes() {
        return limitBytes / 8 * 7;
    }

    long refuseAboveBytes() {
        return evictAboveBytes() + limitBytes / 8;
    }
}
