package io.tideline.metadata.access;

import io.tideline.metadata.records.AclRecord;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.Comparator;

/** One rule: that a principal, coming from a host, may or may not do something to some resources. */
public record AclBinding(ResourcePattern pattern, String principal, String host, AclOperation operation, boolean allows)
        implements Comparable<AclBinding> {
    public static final String ANY_USER = "User:*";
    public static final String ANY_HOST = "*";
    public static final byte DENY = 2;
    public static final byte ALLOW = 3;

    private static final Comparator<AclBinding> ORDER = Comparator.comparing(AclBinding::pattern)
            .thenComparing(AclBinding::principal)
            .thenComparing(AclBinding::host)
            .thenComparing(AclBinding::operation)
            .thenComparing(AclBinding::allows);

    /** Kafka's number for whether it allows. */
    public byte permission() {
        return allows ? ALLOW : DENY;
    }

    boolean decides(AclOperation wanted, String address) {
        return (allows ? operation.implies(wanted) : operation.includes(wanted))
                && (host.equals(ANY_HOST) || host.equals(address));
    }

    public AclRecord.Builder encode() {
        return AclRecord.newBuilder()
                .setResourceType(pattern.type().code())
                .setName(pattern.name())
                .setPrefixed(pattern.prefixed())
                .setPrincipal(principal)
                .setHost(host)
                .setOperation(operation.code())
                .setAllows(allows);
    }

    static AclBinding decode(AclRecord record) {
        return new AclBinding(
                new ResourcePattern(
                        ResourceType.ofCode(record.getResourceType()).orElseThrow(Access::fromNewerRelease),
                        record.getName(),
                        record.getPrefixed()),
                record.getPrincipal(),
                record.getHost(),
                AclOperation.ofCode(record.getOperation()).orElseThrow(Access::fromNewerRelease),
                record.getAllows());
    }

    @Override
    public int compareTo(AclBinding other) {
        return ORDER.compare(this, other);
    }
}
