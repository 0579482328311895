package io.tideline.coordinator.memory;

import io.tideline.log.replication.Leader;
import io.tideline.log.replication.LogReplay;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Roughly how much of a {@link HeapShare} one coordinator takes, for as long as its leadership lasts. */
public final class MemoryAccount {
    final int partition;
    final Leader leader;
    private final HeapShare share;

    /** Null until the partition is loaded. */
    private @Nullable LongSupplier established;

    private @Nullable BoundedReplay replay;
    private long bytes;

    /** Both as they were when it was loaded, or when the partitions were last placed anew. */
    private long handedBytes;

    private long handedEstablishedBytes;

    MemoryAccount(HeapShare share, int partition, Leader leader) {
        this.share = share;
        this.partition = partition;
        this.leader = leader;
    }

    public long bytes() {
        return bytes;
    }

    /** Negative for what is given back. */
    public void take(long moreBytes) {
        bytes += moreBytes;
    }

    public boolean hasRoomFor(long moreBytes, MemoryReserve reserve) {
        return share.hasRoomFor(this, moreBytes, reserve);
    }

    /** Whether this node is the partition's preferred leader, which decides its {@link #pool}. */
    public boolean isOwn() {
        return share.isOwn(partition);
    }

    public MemoryPool pool() {
        return share.pool(isOwn());
    }

    /**
     * Shows the partition's log to a reader, once there is room for it. The reader must {@link #take} what it gathers.
     *
     * @param bytesToFinish what the reader will take on top of that when it is told to finish
     */
    public void load(LogReplay.Reader reader, LongSupplier bytesToFinish) {
        replay = new BoundedReplay(share, this, reader, bytesToFinish);
        replay.start();
    }

    /** {@code establishedBytes} tells how much the partition's {@link UsageHistory#isEstablished established} state takes. */
    public void onLoaded(LongSupplier establishedBytes) {
        established = establishedBytes;
        replay = null;
        measure();
    }

    boolean isLoaded() {
        return established != null;
    }

    boolean isWaiting() {
        return replay != null && replay.isWaiting();
    }

    void review(long elapsedMillis) {
        if (replay != null) {
            replay.review(elapsedMillis);
        }
    }

    void measure() {
        if (established != null) {
            handedBytes = bytes;
            handedEstablishedBytes = established.getAsLong();
        }
    }

    /** Or throw-aways could take the place of what has been deleted, above the limit. */
    void forgetWhatHasGone() {
        if (established != null) {
            handedBytes = Math.min(handedBytes, bytes);
            handedEstablishedBytes = Math.min(handedEstablishedBytes, established.getAsLong());
        }
    }

    long handedBytes() {
        return handedBytes;
    }

    /** Throw-aways do not count in the node's own partitions, or each restart during a flood would raise their limit. */
    long protectedBytes() {
        return isOwn() ? handedEstablishedBytes : handedBytes;
    }
}
