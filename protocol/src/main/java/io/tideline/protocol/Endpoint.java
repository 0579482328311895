package io.tideline.protocol;

/** A host and a port. The host is a name or a bare IP address, and is resolved only when it is dialled or bound. */
public record Endpoint(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
