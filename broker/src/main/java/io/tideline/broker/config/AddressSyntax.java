package io.tideline.broker.config;

import io.netty.util.NetUtil;
import io.tideline.protocol.Endpoint;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and compares addresses as text. Nothing is resolved, since a peer's name may not exist yet. */
final class AddressSyntax {
    static final String LOOPBACK = "127.0.0.1";

    private static final int MAX_PORT = 65_535;
    private static final Set<Integer> QUORUM_SIZES = Set.of(1, 3, 5);
    private static final Pattern HOST_AND_PORT =
            Pattern.compile("(?:\\[(?<ipv6>[^\\]]+)]|(?<name>[\\w.-]*)):(?<port>[0-9]{1,9})");
    private static final Pattern HOST = Pattern.compile("[\\w.-]+");
    private static final Pattern LISTENER = Pattern.compile("(?<name>[\\w-]+)://(?<address>.*)");
    private static final Pattern VOTER = Pattern.compile("(?<id>[0-9]{1,10})@(?<address>[^:].*)");

    private AddressSyntax() {}

    static Endpoint address(SettingAssignment given) {
        return hostAndPort(given, given.text(), "write it as HOST:PORT, with an IPv6 host in brackets");
    }

    /** An advertised address, which must have a host that others can connect to. */
    static Endpoint advertised(SettingAssignment given) {
        Endpoint address = address(given);
        if (address.host().isEmpty() || isWildcard(address)) {
            throw given.refuse("others cannot dial a wildcard address, so name a host that they can reach");
        }
        return address;
    }

    /** By name, in the order given. */
    static Map<String, Endpoint> listeners(SettingAssignment given) {
        String form = "write it as PLAINTEXT://HOST:PORT, with an IPv6 host in brackets and commas between several";
        Map<String, Endpoint> listeners = new LinkedHashMap<>();
        for (String item : given.items()) {
            Matcher listener = LISTENER.matcher(item);
            if (!listener.matches()) {
                throw given.refuse(form);
            }
            String name = listener.group("name").toUpperCase(Locale.ROOT);
            if (listeners.put(name, hostAndPort(given, listener.group("address"), form)) != null) {
                throw given.refuse(name + " is there twice, so give each listener its own name");
            }
        }
        return Collections.unmodifiableMap(listeners);
    }

    static List<String> hosts(SettingAssignment given) {
        List<String> hosts = given.items();
        if (!hosts.stream().allMatch(host -> HOST.matcher(host).matches() || NetUtil.isValidIpV6Address(host))) {
            throw given.refuse("write host names with commas between them, and with no scheme, port or wildcard");
        }
        return hosts;
    }

    static Map<Integer, Endpoint> voters(SettingAssignment given) {
        String form = "write each voter as ID@HOST:PORT, with commas between them";
        Map<Integer, Endpoint> voters = new TreeMap<>();
        for (String entry : given.text().split(",", -1)) {
            Matcher voter = VOTER.matcher(entry.strip());
            if (!voter.matches() || Long.parseLong(voter.group("id")) > Integer.MAX_VALUE) {
                throw given.refuse(form);
            }
            int id = Integer.parseInt(voter.group("id"));
            Endpoint address = hostAndPort(given, voter.group("address"), form);
            if (isWildcard(address)) {
                throw given.refuse("others cannot dial a wildcard address, so name a host that they can reach");
            }
            if (voters.containsKey(id)) {
                throw given.refuse("voter " + id + " is listed twice, so give each voter its own id");
            }
            if (voters.values().stream().anyMatch(other -> same(other, address))) {
                throw given.refuse(address + " is listed twice, so give each voter its own address");
            }
            voters.put(id, address);
        }
        if (!QUORUM_SIZES.contains(voters.size())) {
            throw given.refuse("it lists " + voters.size() + " voters, so make that 1, 3 or 5");
        }
        return Collections.unmodifiableMap(voters);
    }

    /** Whether this is the wildcard address, which binds every interface and cannot be connected to. */
    static boolean isWildcard(Endpoint endpoint) {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(endpoint.host());
        return address != null && Arrays.equals(address, new byte[address.length]);
    }

    static boolean isLoopback(Endpoint endpoint) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(canonicalHost(endpoint));
        return literal != null && literal.isLoopbackAddress();
    }

    static boolean same(Endpoint one, Endpoint other) {
        return one.port() == other.port() && canonicalHost(one).equalsIgnoreCase(canonicalHost(other));
    }

    /** Whether one machine could not bind both. */
    static boolean collide(Endpoint one, Endpoint other) {
        return same(one, other) || (one.port() == other.port() && (isWildcard(one) || isWildcard(other)));
    }

    private static String canonicalHost(Endpoint endpoint) {
        return endpoint.host().equalsIgnoreCase("localhost") ? LOOPBACK : endpoint.host();
    }

    private static Endpoint hostAndPort(SettingAssignment given, String text, String form) {
        Matcher address = HOST_AND_PORT.matcher(text);
        if (!address.matches()) {
            throw given.refuse(form);
        }
        String ipv6 = address.group("ipv6");
        if (ipv6 != null && !NetUtil.isValidIpV6Address(ipv6)) {
            throw given.refuse(form);
        }
        int port = Integer.parseInt(address.group("port"));
        if (port < 1 || port > MAX_PORT) {
            throw given.refuse("set a port from 1 to " + MAX_PORT);
        }
        return new Endpoint(ipv6 != null ? ipv6 : address.group("name"), port);
    }
}
