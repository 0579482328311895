package io.tideline.protocol.acl;

import java.util.Optional;
import java.util.stream.Stream;

/** The operations that an ACL allows or denies, with Kafka's codes. */
public enum AclOperation {
    ALL(2),
    READ(3),
    WRITE(4),
    CREATE(5),
    DELETE(6),
    ALTER(7),
    DESCRIBE(8),
    CLUSTER_ACTION(9),
    DESCRIBE_CONFIGS(10),
    ALTER_CONFIGS(11),
    IDEMPOTENT_WRITE(12);

    private final byte code;

    AclOperation(int code) {
        this.code = (byte) code;
    }

    public static Optional<AclOperation> ofCode(int code) {
        return Stream.of(values()).filter(operation -> operation.code == code).findAny();
    }

    public byte code() {
        return code;
    }

    /** Whether denying this operation also denies the other. */
    public boolean includes(AclOperation other) {
        return this == ALL || this == other;
    }

    /** Whether allowing this operation also allows the other: whoever may use or change a resource may describe it. */
    public boolean implies(AclOperation other) {
        return includes(other)
                || (other == DESCRIBE && (this == READ || this == WRITE || this == DELETE || this == ALTER))
                || (other == DESCRIBE_CONFIGS && this == ALTER_CONFIGS);
    }
}
