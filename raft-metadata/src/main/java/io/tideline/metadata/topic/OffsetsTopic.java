package io.tideline.metadata.topic;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.util.Map;
import java.util.Optional;

/** The internal topic that holds consumer groups and their offsets. Clients may read it, and only nodes change it. */
public final class OffsetsTopic {
    public static final String NAME = "__consumer_offsets";

    /** Small, because the part that is not yet compacted bounds how long a new coordinator loads. */
    private static final int SEGMENT_BYTES = 16 << 20;

    private OffsetsTopic() {}

    /** The topic as a node asks for it. Its counts are left to that call's {@link TopicDefaults}. */
    public static NewTopic definition() {
        return new NewTopic(
                NAME,
                NewTopic.DEFAULT,
                NewTopic.DEFAULT,
                Map.of(),
                Map.of(
                        TopicKey.CLEANUP_POLICY.name(),
                        "compact",
                        TopicKey.SEGMENT_BYTES.name(),
                        Integer.toString(SEGMENT_BYTES)));
    }

    /** Why a client cannot create a topic of this name, if it is this topic's or would keep this topic out. */
    public static Optional<Refusal> checkCreation(String name) {
        if (name.equals(NAME)) {
            return refuse(
                    "Cannot create topic '%s': it is internal, and the cluster creates it when a consumer group first needs it. Choose another name."
                            .formatted(name));
        }
        if (TopicNames.collisionKey(name).equals(TopicNames.collisionKey(NAME))) {
            return refuse(
                    "Cannot create topic '%s': it differs from the internal topic '%s' only in '.' and '_'. Choose another name."
                            .formatted(name, NAME));
        }
        return Optional.empty();
    }

    public static Optional<Refusal> checkDeletion(String name) {
        return refuseIfNamed(name, "delete", "holds the offsets of every consumer group. Delete groups instead.");
    }

    public static Optional<Refusal> checkGrowth(String name) {
        return refuseIfNamed(
                name,
                "add partitions to",
                "groups are placed in it by hash, so they would lose their offsets. Leave it as it is.");
    }

    public static Optional<Refusal> checkWrite(String name) {
        return refuseIfNamed(
                name,
                "produce to",
                "only group coordinators write to it. Commit offsets through a consumer or an admin client.");
    }

    private static Optional<Refusal> refuseIfNamed(String name, String action, String reason) {
        return name.equals(NAME)
                ? refuse("Cannot %s topic '%s': it is internal, and %s".formatted(action, NAME, reason))
                : Optional.empty();
    }

    private static Optional<Refusal> refuse(String message) {
        return Optional.of(new Refusal(ErrorCode.INVALID_TOPIC_EXCEPTION, message));
    }
}
