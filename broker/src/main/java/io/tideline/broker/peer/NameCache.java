package io.tideline.broker.peer;

import java.security.Security;

/** How long the JVM remembers what a host name resolved to. */
public final class NameCache {
    private static final String FOUND = "networkaddress.cache.ttl";
    private static final String NOT_FOUND = "networkaddress.cache.negative.ttl";
    private static final String STOCK_NOT_FOUND_SECONDS = "10";

    private NameCache() {}

    /**
     * Has a reconnection find a node that has moved, or whose name has just appeared, within a second where it would
     * take up to a minute. It leaves an operator's own choice alone. This is for the whole JVM, so it is for {@code
     * main} to call, before anything has looked a name up.
     */
    public static void shorten() {
        if (Security.getProperty(FOUND) == null && System.getProperty("sun.net.inetaddr.ttl") == null) {
            Security.setProperty(FOUND, "1");
        }
        if (STOCK_NOT_FOUND_SECONDS.equals(Security.getProperty(NOT_FOUND))) {
            Security.setProperty(NOT_FOUND, System.getProperty("sun.net.inetaddr.negative.ttl", "1"));
        }
        // Ratis's gRPC has a cache of its own on top, which it sets from a system property of the same name.
        System.getProperties().putIfAbsent(FOUND, "0");
    }
}
