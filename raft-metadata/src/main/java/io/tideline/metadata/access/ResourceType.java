package io.tideline.metadata.access;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The kinds of thing that ACLs guard, under Kafka's numbers. */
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

    /** Those that have a meaning for it. */
    public Set<Operation> operations() {
        return switch (this) {
            case TOPIC ->
                EnumSet.complementOf(EnumSet.of(Operation.ALL, Operation.CLUSTER_ACTION, Operation.IDEMPOTENT_WRITE));
            case GROUP ->
                EnumSet.of(
                        Operation.READ,
                        Operation.DELETE,
                        Operation.DESCRIBE,
                        Operation.DESCRIBE_CONFIGS,
                        Operation.ALTER_CONFIGS);
            case CLUSTER ->
                EnumSet.complementOf(EnumSet.of(Operation.ALL, Operation.READ, Operation.WRITE, Operation.DELETE));
            case TRANSACTIONAL_ID -> EnumSet.of(Operation.WRITE, Operation.DESCRIBE);
        };
    }
}
