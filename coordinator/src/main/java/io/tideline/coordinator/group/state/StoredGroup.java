package io.tideline.coordinator.group.state;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A group's metadata as stored when its last rebalance ended.
 *
 * @param sinceMillis when that was
 * @param lastTopics the topics that its last members subscribed to, if it is empty now
 */
public record StoredGroup(
        String protocolType,
        int generation,
        @Nullable String protocol,
        @Nullable String leader,
        long sinceMillis,
        List<Assigned> members,
        @Nullable Rebalance rebalance,
        List<UUID> lastTopics) {
    public record Assigned(String memberId, ClassicMemberProfile profile, ByteBuffer assignment) {}

    public static final int BYTES_PER_LAST_TOPIC = 40;
}
