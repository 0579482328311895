package io.tideline.metadata.access;

import io.tideline.protocol.acl.ResourceType;

/** The resources that an ACL is about: one by name, all whose names begin alike, or with {@link #ANY_NAME} all of a type. */
public record ResourcePattern(ResourceType type, String name, boolean prefixed) implements Comparable<ResourcePattern> {
    public static final String ANY_NAME = "*";
    public static final byte LITERAL = 3;
    public static final byte PREFIXED = 4;

    /** Kafka's number for its kind. */
    public byte kind() {
        return prefixed ? PREFIXED : LITERAL;
    }

    boolean covers(String resource) {
        return prefixed ? resource.startsWith(name) : name.equals(resource) || name.equals(ANY_NAME);
    }

    /** Keeps the prefixes of one type together, in the order of their names. */
    @Override
    public int compareTo(ResourcePattern other) {
        if (type != other.type) {
            return type.compareTo(other.type);
        }
        return prefixed == other.prefixed ? name.compareTo(other.name) : Boolean.compare(prefixed, other.prefixed);
    }
}
