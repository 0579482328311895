package io.tideline.coordinator.group.state;

import org.jspecify.annotations.Nullable;

/**
 * The outcome of a rebalance's join phase.
 *
 * @param protocol null, like the leader, in a group with no members
 */
public record GroupGeneration(
        int number,
        String protocolType,
        @Nullable String protocol,
        @Nullable String leader) {
    static final GroupGeneration NONE = new GroupGeneration(0, "", null, null);

    public GroupGeneration ofType(String type) {
        return new GroupGeneration(number, type, protocol, leader);
    }

    public GroupGeneration ledBy(String memberId) {
        return new GroupGeneration(number, protocolType, protocol, memberId);
    }
}
