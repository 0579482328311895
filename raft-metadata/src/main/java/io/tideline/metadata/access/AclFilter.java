package io.tideline.metadata.access;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Picks ACLs to show or to delete, in the terms of Kafka's requests. A null or an {@link #ANY} matches everything. */
public record AclFilter(
        byte resourceType,
        @Nullable String name,
        byte patternKind,
        @Nullable String principal,
        @Nullable String host,
        byte operation,
        byte permission) {
    public static final byte ANY = 1;

    /** The kind that picks every pattern which covers the name. */
    public static final byte COVERING = 2;

    public Optional<Refusal> check() {
        boolean known = resourceType >= ANY
                && operation >= ANY
                && patternKind >= ANY
                && patternKind <= ResourcePattern.PREFIXED
                && permission >= ANY
                && permission <= AclBinding.ALLOW;
        return known
                ? Optional.empty()
                : Optional.of(
                        new Refusal(
                                ErrorCode.INVALID_REQUEST,
                                "The filter has an unknown resource type, pattern type, operation or permission. Use ANY to match all."));
    }

    public boolean matches(AclBinding acl) {
        return matches(resourceType, acl.pattern().type().code())
                && matches(operation, acl.operation().code())
                && matches(permission, acl.permission())
                && matches(principal, acl.principal())
                && matches(host, acl.host())
                && (patternKind == COVERING
                        ? name == null || acl.pattern().covers(name)
                        : matches(patternKind, acl.pattern().kind())
                                && matches(name, acl.pattern().name()));
    }

    private static boolean matches(byte wanted, byte actual) {
        return wanted == ANY || wanted == actual;
    }

    private static boolean matches(@Nullable String wanted, String actual) {
        return wanted == null || wanted.equals(actual);
    }
}
