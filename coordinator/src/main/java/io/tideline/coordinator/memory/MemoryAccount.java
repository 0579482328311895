package io.tideline.coordinator.memory;

import io.tideline.log.replication.Leader;
import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.Invariant;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The approximate part of a {@link HeapShare} that one coordinator takes, for one leader epoch. */
public final class MemoryAccount {
    final int partition;
    final Leader leader;
    private final HeapShare share;

    /** Null until the partition is loaded. */
    private @Nullable LongSupplier established;

    private @Nullable BoundedReplay replay;
    private long bytes;

    /**
     * The total and the established bytes when the partition was loaded, or when the preferred leaders last changed.
     */
    private long baselineBytes;

    private long baselineEstablishedBytes;

    MemoryAccount(HeapShare share, int partition, Leader leader) {
        this.share = share;
        this.partition = partition;
        this.leader = leader;
    }

    public long bytes() {
        return bytes;
    }

    /** Charges memory, or releases it if negative. */
    public void take(long moreBytes) {
        bytes += moreBytes;
        Invariant.check(bytes >= 0, "a coordinator released more memory than it had taken");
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
     * Replays the partition's log to a reader, once there is room for it. The reader must {@link #take} what it keeps.
     *
     * @param bytesToFinish what the reader's {@code finish} will take on top of that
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
            baselineBytes = bytes;
            baselineEstablishedBytes = established.getAsLong();
        }
    }

    /** Lowers the baseline after deletions. Otherwise throwaway ids could refill that space, above the limit. */
    void lowerBaseline() {
        if (established != null) {
            baselineBytes = Math.min(baselineBytes, bytes);
            baselineEstablishedBytes = Math.min(baselineEstablishedBytes, established.getAsLong());
        }
    }

    long baselineBytes() {
        return baselineBytes;
    }

    /**
     * Throwaway ids do not count in the node's own partitions, or each restart during a flood would raise the limit.
     */
    long protectedBytes() {
        return isOwn() ? baselineEstablishedBytes : baselineBytes;
    }
}
