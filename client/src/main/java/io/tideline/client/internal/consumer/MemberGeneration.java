package io.tideline.client.internal.consumer;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
import org.jspecify.annotations.Nullable;

/**
 * The member id and the generation that a member puts in its requests.
 *
 * @param id in the consumer protocol, the member's epoch
 * @param instanceId null unless the member is static
 */
public record MemberGeneration(
        String memberId, int id, @Nullable String instanceId) {
    /** For a commit from outside the group. */
    public static final MemberGeneration NONE = new MemberGeneration("", ConsumerProtocol.NO_GENERATION, null);

    /** Whether the error says that the group does not know a generation. */
    static boolean isFencing(ErrorCode error) {
        return error == ErrorCode.UNKNOWN_MEMBER_ID
                || error == ErrorCode.ILLEGAL_GENERATION
                || error == ErrorCode.STALE_MEMBER_EPOCH
                || error == ErrorCode.FENCED_INSTANCE_ID;
    }

    boolean isMember() {
        return id != ConsumerProtocol.NO_GENERATION;
    }
}
