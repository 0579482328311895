package io.tideline.metadata.records;

import io.tideline.protocol.Endpoint;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Converts endpoints to and from their stored form. */
public final class StoredEndpoints {
    private StoredEndpoints() {}

    public static Address encode(Endpoint endpoint) {
        return Address.newBuilder()
                .setHost(endpoint.host())
                .setPort(endpoint.port())
                .build();
    }

    public static Map<String, Address> encode(Map<String, Endpoint> byName) {
        Map<String, Address> encoded = new TreeMap<>();
        byName.forEach((name, endpoint) -> encoded.put(name, encode(endpoint)));
        return encoded;
    }

    public static Map<String, Endpoint> decode(Map<String, Address> byName) {
        return byName.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> decode(entry.getValue())));
    }

    public static Endpoint decode(Address address) {
        return new Endpoint(address.getHost(), address.getPort());
    }
}
