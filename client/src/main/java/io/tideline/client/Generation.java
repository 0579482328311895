package io.tideline.client;

import io.tideline.protocol.ErrorCode;

/** Under which name, and in which round of its group, a member speaks. */
record Generation(String memberId, int id) {
    /** Of somebody who is not a member. */
    static final Generation NONE = new Generation("", ConsumerProtocol.NO_GENERATION);

    /** Whether the error says that the group does not know a generation. */
    static boolean isFencing(ErrorCode error) {
        return error == ErrorCode.UNKNOWN_MEMBER_ID || error == ErrorCode.ILLEGAL_GENERATION;
    }

    boolean isMember() {
        return id != ConsumerProtocol.NO_GENERATION;
    }
}
