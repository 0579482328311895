package io.tideline.coordinator.memory;

/**
 * A snapshot of the memory of a node's own loaded partitions, or of its inherited ones; see {@link HeapShare}. The two
 * pools have separate limits, so a failover puts no pressure on the node's own partitions.
 *
 * @param protectedBytes state that the node loaded rather than admitted. If it exceeds the thresholds, they rise to it.
 * @param isCrowding whether the pool is so far over its limit that an inherited partition cannot be loaded
 */
public record MemoryPool(boolean isOwn, long limitBytes, long usedBytes, long protectedBytes, boolean isCrowding) {
    public long evictAboveBytes() {
        return Math.max(usualBytes(), protectedBytes);
    }

    /** The same pool, in which loaded state is evicted like any other. */
    public MemoryPool unprotected() {
        return new MemoryPool(isOwn, limitBytes, usedBytes, 0, isCrowding);
    }

    boolean isOverfull() {
        return protectedBytes > usualBytes();
    }

    /**
     * How much the state that is not short-lived may take before established entries that are past their retention are
     * evicted. After the limit has shrunk, existing entries stay until others need the room.
     *
     * @param lastingBytes what that state takes now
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
