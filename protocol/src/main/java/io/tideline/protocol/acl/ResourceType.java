package io.tideline.protocol.acl;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The types of resource that ACLs protect, with Kafka's codes. */
public enum ResourceType {
    TOPIC(2),
    GROUP(3),
    CLUSTER(4),
    TRANSACTIONAL_ID(5);

    /** The name of the one resource of type {@link #CLUSTER}. */
    public static final String CLUSTER_NAME = "kafka-cluster";

    private final byte code;

    ResourceType(int code) {
        this.code = (byte) code;
    }

    public static Optional<ResourceType> ofCode(int code) {
        return Stream.of(values()).filter(type -> type.code == code).findAny();
    }

    public byte code() {
        return code;
    }

    /** The operations that apply to this type of resource. */
    public Set<AclOperation> operations() {
        return switch (this) {
            case TOPIC ->
                EnumSet.complementOf(
                        EnumSet.of(AclOperation.ALL, AclOperation.CLUSTER_ACTION, AclOperation.IDEMPOTENT_WRITE));
            case GROUP ->
                EnumSet.of(
                        AclOperation.READ,
                        AclOperation.DELETE,
                        AclOperation.DESCRIBE,
                        AclOperation.DESCRIBE_CONFIGS,
                        AclOperation.ALTER_CONFIGS);
            case CLUSTER ->
                EnumSet.complementOf(
                        EnumSet.of(AclOperation.ALL, AclOperation.READ, AclOperation.WRITE, AclOperation.DELETE));
            case TRANSACTIONAL_ID -> EnumSet.of(AclOperation.WRITE, AclOperation.DESCRIBE);
        };
    }
}
