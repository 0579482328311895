package io.tideline.client;

import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;

/**
 * One rule about who may do what. A rule that denies beats any that allows.
 *
 * <pre>{@code Acl.allow("User:billing", Acl.Operation.READ, Acl.Resource.topic("orders"))
 * }</pre>
 *
 * @param allows false if it denies
 * @param principal {@code User:} and a user's name, a certificate's subject, or {@code *} for everybody
 * @param operation what it is about
 * @param resource what that is done to
 * @param host the IP address that the client comes from, or {@code *} for any
 */
public record Acl(boolean allows, String principal, Operation operation, Resource resource, String host) {
    /** What can be done. Whoever may read, write, delete or alter a thing may also describe it. */
    public enum Operation {
        /** One that only a later Kafka knows. It can be listed, and no more. */
        UNKNOWN,
        /** Every operation. */
        ALL,
        /** Fetch from a topic, or take part in a group. */
        READ,
        /** Produce to a topic, or use a transactional id. */
        WRITE,
        /** Create a topic. */
        CREATE,
        /** Delete a topic, its records, or a group. */
        DELETE,
        /** Add partitions, or change the cluster's users, ACLs and nodes. */
        ALTER,
        /** See that a thing exists, and its state. */
        DESCRIBE,
        /** What Kafka's brokers ask of each other. */
        CLUSTER_ACTION,
        /** See settings and quotas. */
        DESCRIBE_CONFIGS,
        /** Change settings and quotas. */
        ALTER_CONFIGS,
        /** Get a producer id, which the right to write to any topic includes. */
        IDEMPOTENT_WRITE;

        /** Not for {@link #UNKNOWN}. */
        byte code() {
            return AclOperation.valueOf(name()).code();
        }

        static Operation ofCode(int code) {
            return AclOperation.ofCode(code).map(known -> valueOf(known.name())).orElse(UNKNOWN);
        }
    }

    /** The kinds of resource. */
    public enum Kind {
        /** One that only Kafka knows. It can be listed, and no more. */
        UNKNOWN,
        /** A topic. */
        TOPIC,
        /** A group. */
        GROUP,
        /** The cluster as a whole. */
        CLUSTER,
        /** A transactional id. */
        TRANSACTIONAL_ID;

        /** Not for {@link #UNKNOWN}. */
        byte code() {
            return ResourceType.valueOf(name()).code();
        }

        static Kind ofCode(int code) {
            return ResourceType.ofCode(code).map(known -> valueOf(known.name())).orElse(UNKNOWN);
        }
    }

    /**
     * What a rule covers.
     *
     * @param kind its kind
     * @param name its name, or {@code *} for all of the kind
     * @param prefix whether it covers every name that starts so
     */
    public record Resource(Kind kind, String name, boolean prefix) {
        /** The cluster as a whole. */
        public static final Resource CLUSTER = new Resource(Kind.CLUSTER, ResourceType.CLUSTER_NAME, false);

        /** Throws {@link IllegalArgumentException} for an empty name. */
        public Resource {
            ArgumentChecks.name("The name in an ACL", name);
        }

        /** One topic. */
        public static Resource topic(String name) {
            return new Resource(Kind.TOPIC, name, false);
        }

        /** One group. */
        public static Resource group(String name) {
            return new Resource(Kind.GROUP, name, false);
        }

        /** One transactional id. */
        public static Resource transactionalId(String name) {
            return new Resource(Kind.TRANSACTIONAL_ID, name, false);
        }

        /** Everything of this kind whose name starts with this one's. */
        public Resource asPrefix() {
            return new Resource(kind, name, true);
        }
    }

    /** Throws {@link IllegalArgumentException} for a principal without its type. */
    public Acl {
        ArgumentChecks.require(
                principal.indexOf(':') >= 0,
                "A principal has its type before it, as in 'User:%s'.".formatted(principal));
    }

    /** From any host. */
    public static Acl allow(String principal, Operation operation, Resource resource) {
        return new Acl(true, principal, operation, resource, "*");
    }

    /** From any host. */
    public static Acl deny(String principal, Operation operation, Resource resource) {
        return new Acl(false, principal, operation, resource, "*");
    }
}
