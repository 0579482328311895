package io.tideline.coordinator.group.state;

import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryReserve;

/** Roughly how much heap one group's members and offsets take, which is also charged to its coordinator. */
public final class GroupMemory {
    public interface Limit {
        /** {@code ifNew} is what must stay free if this would found the group. */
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

    /** Negative for what is given back. */
    public void take(long moreBytes) {
        bytes += moreBytes;
        account.take(moreBytes);
    }

    /** What does not grow is never refused, so the groups that there are go on. */
    public boolean hasRoomFor(long moreBytes) {
        return moreBytes <= 0 || limit.hasRoomFor(moreBytes, MemoryReserve.FOR_EXISTING);
    }

    /** The same for offsets. If they found the group, they come from outside it. */
    public boolean hasRoomForOffsets(long moreBytes) {
        return moreBytes <= 0 || limit.hasRoomFor(moreBytes, MemoryReserve.FOR_MEMBERS);
    }
}
