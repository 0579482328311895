package io.tideline.metadata.access;

/**
 * Who is at the other end of a connection.
 *
 * @param principal as ACLs name it, such as {@code User:alice}. It is the client's own text: escape it before logging it.
 * @param address its IP address
 * @param listener the name of the one that it came through
 */
public record Caller(String principal, String address, String listener) {
    public static final String USER_PREFIX = "User:";

    /** Has not logged in, on a listener that does not ask for it. */
    public static final String ANONYMOUS = USER_PREFIX + "ANONYMOUS";

    /** The principal without its prefix, as quotas name it. */
    public String user() {
        return principal.substring(USER_PREFIX.length());
    }

    /** The key by which memory is shared fairly: a user, or an address if it has not said who it is. */
    public String application() {
        return principal.equals(ANONYMOUS) ? address : principal;
    }
}
