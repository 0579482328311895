package io.tideline.coordinator.group.state;

import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.protocol.Invariant;

/** The approximate heap for one group's members and offsets, which is also charged to its coordinator. */
public final class GroupMemory {
    public interface Limit {
        /** {@code ifNew} is the reserve that must stay free if this would create the group. */
        boolean hasRoomFor(long moreBytes, MemoryReserve ifNew);
    }

    private final MemoryAccount account;
    private final Limit limit;
    private long bytes;

    public GroupMemory(MemoryAccount account, Limit limit) {
        this.account = account;
        this.limit = limit;
    }

    public long bytes() {
        return bytes;
    }

    /** Charges memory, or releases it if negative. */
    public void take(long moreBytes) {
        bytes += moreBytes;
        Invariant.check(bytes >= 0, "a group released more memory than it had taken");
        account.take(moreBytes);
    }

    /** A change that takes no more memory is never refused, so existing groups keep working. */
    public boolean hasRoomFor(long moreBytes) {
        return moreBytes <= 0 || limit.hasRoomFor(moreBytes, MemoryReserve.FOR_EXISTING);
    }

    /**
     * As {@link #hasRoomFor}, for offsets. A commit that creates a group comes from a non-member, and gets less room.
     */
    public boolean hasRoomForOffsets(long moreBytes) {
        return moreBytes <= 0 || limit.hasRoomFor(moreBytes, MemoryReserve.FOR_MEMBERS);
    }
}
