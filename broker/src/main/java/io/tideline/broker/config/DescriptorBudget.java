package io.tideline.broker.config;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Divides the process's limit of open files. What clients and the HTTP port do not get is left for storage, Ratis, the
 * other nodes and the JVM, since a node stops when it cannot open a segment.
 */
public record DescriptorBudget(long openFileLimit) {
    /**
     * Half of this covers peer connections that have not finished their handshake, and a 16th those to the Raft port.
     */
    private static final int MIN_KEPT_BACK = 1024;

    private static final int MAX_HTTP_CONNECTIONS = 128;
    private static final Pattern SOFT_LIMIT = Pattern.compile("Max open files +(\\d+)");

    /** Uses the current soft limit, which the JVM has raised as far as it may. */
    public static DescriptorBudget ofThisProcess() {
        try {
            // Much quicker than starting the JVM's management beans.
            Matcher limit = SOFT_LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
            return limit.find() ? new DescriptorBudget(Long.parseLong(limit.group(1))) : accordingToTheJvm();
        } catch (IOException notLinux) {
            return accordingToTheJvm();
        }
    }

    static DescriptorBudget accordingToTheJvm() {
        long limit = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return new DescriptorBudget(limit > 0 ? limit : Long.MAX_VALUE);
    }

    /**
     * An extra eighth is kept back for larger machines and clusters, which have more event loops and more peer
     * connections.
     */
    public int clientConnections() {
        long left = openFileLimit - MIN_KEPT_BACK - openFileLimit / 8;
        return (int) Math.min(Integer.MAX_VALUE, Math.max(left, openFileLimit / 4));
    }

    public int httpConnections() {
        return (int) Math.min(MAX_HTTP_CONNECTIONS, openFileLimit / 16);
    }
}
