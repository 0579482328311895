package io.tideline.broker.group;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group as it was when its last rebalance ended.
 *
 * @param sinceMillis when that was
 */
record StoredGroup(
        String protocolType,
        int generation,
        @Nullable String protocol,
        @Nullable String leader,
        long sinceMillis,
        List<Assigned> members,
        @Nullable Rebalance rebalance) {
    record Assigned(String memberId, Profile profile, ByteBuffer assignment) {}
}
