package io.tideline.broker.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Protects the console from cross-site request forgery and DNS rebinding. */
public final class Origins {
    private static final Pattern HOST =
            Pattern.compile("(?:\\[(?<ipv6>[0-9a-f:.]+)]|(?<name>[\\w.-]+))(?::[0-9]{1,5})?");

    private Origins() {}

    /**
     * Checks the Host header. An attacker's name that resolves to this address would make the console part of the
     * attacker's site.
     */
    public static boolean isOwnHost(WebRequest request, Set<String> hosts) {
        Matcher host =
                HOST.matcher(request.header(HttpHeaderNames.HOST).orElse("").toLowerCase(Locale.ROOT));
        if (!host.matches()) {
            return false;
        }
        String name = Objects.requireNonNullElse(host.group("ipv6"), host.group("name"));
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(name);
        return hosts.contains(name)
                || (literal != null && literal.getHostAddress().equals(request.localAddress()));
    }

    /** Whether the browser vouches that one of the console's own pages made the request. */
    public static boolean isSameOrigin(WebRequest request) {
        return request.header("sec-fetch-site")
                .map("same-origin"::equals)
                .orElseGet(() -> request.header(HttpHeaderNames.ORIGIN)
                        .map(origin -> origin.replaceFirst("^https?://", ""))
                        .filter(origin -> request.header(HttpHeaderNames.HOST)
                                .filter(origin::equalsIgnoreCase)
                                .isPresent())
                        .isPresent());
    }
}
