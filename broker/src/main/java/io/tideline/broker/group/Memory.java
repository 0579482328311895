package io.tideline.broker.group;

import java.util.function.LongPredicate;

/** Roughly how much heap one coordinator's groups take, out of what all of the node's may. */
final class Memory {
    private final LongPredicate nodeHasRoom;
    private long bytes;

    Memory(LongPredicate nodeHasRoom) {
        this.nodeHasRoom = nodeHasRoom;
    }

    long bytes() {
        return bytes;
    }

    /** Negative for what is given back. */
    void take(long moreBytes) {
        bytes += moreBytes;
    }

    /** What does not grow is never refused, so the groups that there are go on. */
    boolean hasRoomFor(long moreBytes) {
        return moreBytes <= 0 || nodeHasRoom.test(moreBytes);
    }
}
