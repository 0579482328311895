package io.tideline.broker.config;

import io.tideline.protocol.Endpoint;
import java.util.Objects;
import java.util.Optional;

/**
 * Works out the bound and advertised addresses of listeners. An address may leave its host out. The listener then binds
 * loopback, unless it is advertised under another host, in which case it binds every interface. For clients on other
 * machines, an advertised host that is left out becomes this machine's name.
 */
final class ListenerBinding {
    private static final String EVERY_INTERFACE = "0.0.0.0";

    private ListenerBinding() {}

    static Endpoint ofClients(String name, SettingValues values) {
        return bound(written(name, values), advertised(name, values));
    }

    static Endpoint advertised(String name, SettingValues values) {
        Endpoint written = written(name, values);
        Endpoint advertised = values.get(Settings.ADVERTISED_LISTENERS).getOrDefault(name, written);
        boolean isForOtherMachines =
                written.host().isEmpty() ? hasRemoteVoters(values) : !AddressSyntax.isLoopback(written);
        if (!advertised.host().isEmpty() || !isForOtherMachines) {
            return orLoopback(advertised);
        }
        Endpoint named = new Endpoint(values.machineName(), advertised.port());
        if (named.host().isEmpty() || AddressSyntax.isLoopback(named)) {
            throw values.refuse(
                    Settings.ADVERTISED_LISTENERS,
                    "this machine has no name by which others could reach it, so give %s a host in 'advertised.listeners'"
                            .formatted(name));
        }
        return named;
    }

    /** For the peer, Ratis or HTTP listener. */
    static Endpoint of(Setting<Endpoint> listener, SettingValues values) {
        Endpoint written = values.get(listener);
        return listener.equals(Settings.HTTP_LISTENER)
                ? orLoopback(written)
                : bound(
                        written,
                        values.get(
                                listener.equals(Settings.PEER_LISTENER)
                                        ? Settings.ADVERTISED_PEER_LISTENER
                                        : Settings.ADVERTISED_RAFT_LISTENER));
    }

    static String defaultPeerListener(SettingValues values) {
        return listed(values).map(Endpoint::toString).orElseGet(() -> {
            return aboveClientPort(
                    hasRemoteVoters(values)
                            ? ofClients(firstName(values), values).host()
                            : AddressSyntax.LOOPBACK,
                    100,
                    values);
        });
    }

    static String defaultAdvertisedPeerListener(SettingValues values) {
        return listed(values)
                .orElseGet(() -> reachable(values.get(Settings.PEER_LISTENER), advertised(firstName(values), values)))
                .toString();
    }

    static String defaultRaftListener(SettingValues values) {
        return aboveClientPort(of(Settings.PEER_LISTENER, values).host(), 200, values);
    }

    static String defaultAdvertisedRaftListener(SettingValues values) {
        return reachable(values.get(Settings.RAFT_LISTENER), values.get(Settings.ADVERTISED_PEER_LISTENER))
                .toString();
    }

    static String aboveClientPort(String host, int offset, SettingValues values) {
        return new Endpoint(
                        host,
                        values.get(Settings.LISTENERS)
                                        .values()
                                        .iterator()
                                        .next()
                                        .port()
                                + offset)
                .toString();
    }

    private static boolean hasRemoteVoters(SettingValues values) {
        return values.isSet(Settings.VOTERS)
                && !values.get(Settings.VOTERS).values().stream().allMatch(AddressSyntax::isLoopback);
    }

    /** The default voter list is itself made from the peer listener, so only one that was given can be consulted. */
    private static Optional<Endpoint> listed(SettingValues values) {
        return values.isSet(Settings.VOTERS)
                ? Optional.ofNullable(values.get(Settings.VOTERS).get(values.get(Settings.NODE_ID)))
                : Optional.empty();
    }

    private static Endpoint written(String name, SettingValues values) {
        return Objects.requireNonNull(values.get(Settings.LISTENERS).get(name));
    }

    private static String firstName(SettingValues values) {
        return values.get(Settings.LISTENERS).keySet().iterator().next();
    }

    /**
     * Nobody can connect to the wildcard address, so such a listener is advertised under a host that others already
     * know.
     */
    private static Endpoint reachable(Endpoint written, Endpoint known) {
        return written.host().isEmpty() || AddressSyntax.isWildcard(written)
                ? new Endpoint(known.host(), written.port())
                : written;
    }

    private static Endpoint bound(Endpoint written, Endpoint advertised) {
        return written.host().isEmpty() && !AddressSyntax.isLoopback(advertised)
                ? new Endpoint(EVERY_INTERFACE, written.port())
                : orLoopback(written);
    }

    private static Endpoint orLoopback(Endpoint written) {
        return written.host().isEmpty() ? new Endpoint(AddressSyntax.LOOPBACK, written.port()) : written;
    }
}
