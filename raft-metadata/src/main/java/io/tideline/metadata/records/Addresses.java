package io.tideline.metadata.records;

import io.tideline.protocol.Endpoint;

/** Converts endpoints to and from their stored form. */
public final class Addresses {
    private Addresses() {}

    public static Address encode(Endpoint endpoint) {
        return Address.newBuilder()
                .setHost(endpoint.host())
                .setPort(endpoint.port())
                .build();
    }

    public static Endpoint decode(Address address) {
        return new Endpoint(address.getHost(), address.getPort());
    }
}
