package io.tideline.broker.group;

import org.jspecify.annotations.Nullable;

/**
 * What a round of joins has settled.
 *
 * @param protocol null, like the leader, in a group with no members
 */
record Generation(
        int number,
        String protocolType,
        @Nullable String protocol,
        @Nullable String leader) {
    static final Generation NONE = new Generation(0, "", null, null);

    Generation ofType(String type) {
        return new Generation(number, type, protocol, leader);
    }

    Generation ledBy(String memberId) {
        return new Generation(number, protocolType, protocol, memberId);
    }
}
