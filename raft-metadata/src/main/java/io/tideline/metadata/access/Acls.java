package io.tideline.metadata.access;

import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.PSortedSet;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** All ACLs, arranged so that a decision looks only at those for its resource and its principal. Immutable. */
public final class Acls {
    public static final Acls NONE = new Acls(TreePMap.empty(), TreePMap.empty(), 0);

    /** What the ACLs say about a request. Where two apply, the later constant wins. */
    public enum Verdict {
        /** The resource has no ACL at all, for anybody. */
        UNGUARDED,
        NOT_ALLOWED,
        ALLOWED,
        DENIED;

        private Verdict and(Verdict other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    /** The inner maps are by principal. */
    private final PSortedMap<ResourcePattern, PSortedMap<String, PSortedSet<AclBinding>>> byPattern;

    private final PSortedMap<String, PSortedSet<AclBinding>> byPrincipal;
    private final int size;

    private Acls(
            PSortedMap<ResourcePattern, PSortedMap<String, PSortedSet<AclBinding>>> byPattern,
            PSortedMap<String, PSortedSet<AclBinding>> byPrincipal,
            int size) {
        this.byPattern = byPattern;
        this.byPrincipal = byPrincipal;
        this.size = size;
    }

    public int size() {
        return size;
    }

    public boolean contains(AclBinding acl) {
        return of(acl.principal(), byPrincipal).contains(acl);
    }

    public Stream<AclBinding> all() {
        return byPrincipal.values().stream().flatMap(Collection::stream);
    }

    /** Those that name this principal, and those for every user. */
    public Stream<AclBinding> concerning(String principal) {
        return Stream.concat(of(principal, byPrincipal).stream(), of(AclBinding.ANY_USER, byPrincipal).stream());
    }

    public Verdict judge(String principal, String address, AclOperation operation, ResourceType type, String name) {
        Verdict verdict = judge(byPattern.get(new ResourcePattern(type, name, false)), principal, address, operation)
                .and(judge(
                        byPattern.get(new ResourcePattern(type, ResourcePattern.ANY_NAME, false)),
                        principal,
                        address,
                        operation));
        // The nearest entry at or before the name is its longest prefix, or else shows how short that has to be.
        String stem = name;
        while (!stem.isEmpty()) {
            var nearest = byPattern.floorEntry(new ResourcePattern(type, stem, true));
            if (nearest == null
                    || nearest.getKey().type() != type
                    || !nearest.getKey().prefixed()) {
                break;
            }
            String prefix = nearest.getKey().name();
            int shared = sharedLength(stem, prefix);
            if (shared == prefix.length()) {
                verdict = verdict.and(judge(nearest.getValue(), principal, address, operation));
                shared--;
            }
            stem = stem.substring(0, shared);
        }
        return verdict;
    }

    public Acls plus(AclBinding acl) {
        return contains(acl) ? this : changed(acl, set -> set.plus(acl), size + 1);
    }

    public Acls minus(AclBinding acl) {
        return contains(acl) ? changed(acl, set -> set.minus(acl), size - 1) : this;
    }

    private Acls changed(AclBinding acl, UnaryOperator<PSortedSet<AclBinding>> change, int newSize) {
        PSortedMap<String, PSortedSet<AclBinding>> ofPattern =
                changed(byPattern.getOrDefault(acl.pattern(), TreePMap.empty()), acl.principal(), change);
        return new Acls(
                ofPattern.isEmpty() ? byPattern.minus(acl.pattern()) : byPattern.plus(acl.pattern(), ofPattern),
                changed(byPrincipal, acl.principal(), change),
                newSize);
    }

    private static PSortedMap<String, PSortedSet<AclBinding>> changed(
            PSortedMap<String, PSortedSet<AclBinding>> acls,
            String principal,
            UnaryOperator<PSortedSet<AclBinding>> change) {
        PSortedSet<AclBinding> next = change.apply(of(principal, acls));
        return next.isEmpty() ? acls.minus(principal) : acls.plus(principal, next);
    }

    private static PSortedSet<AclBinding> of(String principal, Map<String, PSortedSet<AclBinding>> acls) {
        PSortedSet<AclBinding> own = acls.get(principal);
        return own == null ? TreePSet.empty() : own;
    }

    private static Verdict judge(
            @Nullable Map<String, PSortedSet<AclBinding>> ofPattern,
            String principal,
            String address,
            AclOperation operation) {
        return ofPattern == null
                ? Verdict.UNGUARDED
                : judge(ofPattern.get(principal), address, operation)
                        .and(judge(ofPattern.get(AclBinding.ANY_USER), address, operation));
    }

    private static Verdict judge(@Nullable Set<AclBinding> acls, String address, AclOperation operation) {
        Verdict verdict = Verdict.NOT_ALLOWED;
        if (acls != null) {
            for (AclBinding acl : acls) {
                if (acl.decides(operation, address)) {
                    verdict = verdict.and(acl.allows() ? Verdict.ALLOWED : Verdict.DENIED);
                }
            }
        }
        return verdict;
    }

    private static int sharedLength(String one, String other) {
        int length = 0;
        while (length < one.length() && length < other.length() && one.charAt(length) == other.charAt(length)) {
            length++;
        }
        return length;
    }
}
