package io.tideline.cli.deployment;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

import io.netty.util.NetUtil;
import io.tideline.protocol.Endpoint;
import java.net.InetAddress;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A DNS name or an IP address in canonical form. It is never resolved, as the host need not exist yet. */
record HostName(String name) {
    private static final int MAX_NAME_CHARS = 253;
    private static final String LABEL = "[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?";

    /** A numeric last label means a mistyped address, not a name. */
    private static final Pattern DNS_NAME = Pattern.compile("(" + LABEL + "\\.)*(?![0-9]+$)" + LABEL);

    /** Programs disagree on whether 010 is eight or ten, and an IPv6 zone has a meaning on only one host. */
    private static final Pattern AMBIGUOUS_ADDRESS = Pattern.compile("(^|\\.)0[0-9]|%");

    static HostName parse(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
        requireUsage(
                address == null
                        ? text.length() <= MAX_NAME_CHARS
                                && DNS_NAME.matcher(text).matches()
                        : !AMBIGUOUS_ADDRESS.matcher(text).find(),
                "'%s' is not a host: write an IP address, or a name of letters, digits, hyphens, underscores and dots, with no port."
                        .formatted(typed));
        if (address == null) {
            return new HostName(text);
        }
        requireUsage(
                !address.isAnyLocalAddress() && !address.isMulticastAddress(),
                "'%s' is not the address of one host: write one that the others can dial.".formatted(typed));
        return new HostName(NetUtil.toAddressString(address));
    }

    boolean isLoopback() {
        InetAddress address = address();
        return address == null ? name.equals("localhost") : address.isLoopbackAddress();
    }

    /** scp and rsync take a colon for the end of a host's name. */
    String folderName() {
        return name.replace(':', '_');
    }

    Endpoint at(int port) {
        return new Endpoint(name, port);
    }

    /**
     * Binds every interface, since a host's own name often resolves to loopback there, and a cloud's public address is
     * on none of its interfaces. Nodes on loopback bind only their address, so that several can share a machine.
     */
    Endpoint boundAt(int port) {
        return isLoopback() ? at(port) : new Endpoint(name.contains(":") ? "::" : "0.0.0.0", port);
    }

    Endpoint loopbackAt(int port) {
        return isLoopback() ? at(port) : new Endpoint("127.0.0.1", port);
    }

    @Override
    public String toString() {
        return name;
    }

    private @Nullable InetAddress address() {
        return NetUtil.createInetAddressFromIpAddressString(name);
    }
}
