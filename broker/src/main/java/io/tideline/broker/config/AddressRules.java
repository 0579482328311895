package io.tideline.broker.config;

import io.tideline.protocol.Endpoint;
import java.util.List;
import java.util.stream.Stream;

/** Validates a node's addresses against each other, once each has been parsed. */
final class AddressRules {
    private record Bound(Setting<?> setting, Endpoint address) {}

    private AddressRules() {}

    static void check(SettingValues values, ConfigProblems problems) {
        problems.check(() -> refuseAdvertisedWildcards(values));
        problems.check(() -> refuseSharedPorts(values, bound(values)));
        problems.check(() -> refuseOtherVotersAddresses(values, bound(values)));
        problems.check(() -> refuseTwoPeerAddresses(values));
        problems.check(() -> refuseRaftOutOfReach(values));
    }

    private static List<Bound> bound(SettingValues values) {
        return Stream.concat(
                        values.get(Settings.LISTENERS).keySet().stream()
                                .map(name -> new Bound(Settings.LISTENERS, ListenerBinding.ofClients(name, values))),
                        Stream.of(Settings.PEER_LISTENER, Settings.RAFT_LISTENER, Settings.HTTP_LISTENER)
                                .map(setting -> new Bound(setting, ListenerBinding.of(setting, values))))
                .toList();
    }

    private static void refuseAdvertisedWildcards(SettingValues values) {
        if (values.get(Settings.LISTENERS).keySet().stream()
                .anyMatch(name -> AddressSyntax.isWildcard(ListenerBinding.advertised(name, values)))) {
            throw values.isSet(Settings.ADVERTISED_LISTENERS)
                    ? values.refuse(
                            Settings.ADVERTISED_LISTENERS,
                            "others cannot dial a wildcard address, so name a host that they can reach, for each listener")
                    : values.refuse(
                            Settings.LISTENERS,
                            "clients cannot dial a wildcard address, so also set 'advertised.listeners' to one they can reach");
        }
    }

    private static void refuseSharedPorts(SettingValues values, List<Bound> bound) {
        for (int index = 0; index < bound.size(); index++) {
            Bound one = bound.get(index);
            for (Bound earlier : bound.subList(0, index)) {
                if (AddressSyntax.collide(one.address(), earlier.address())) {
                    throw values.refuse(
                            one.setting(),
                            "'%s' has port %d too, so give each listener its own"
                                    .formatted(
                                            earlier.setting().name(),
                                            earlier.address().port()));
                }
            }
        }
    }

    private static void refuseTwoPeerAddresses(SettingValues values) {
        Endpoint own = values.get(Settings.VOTERS).get(values.get(Settings.NODE_ID));
        if (own != null && !AddressSyntax.same(own, values.get(Settings.ADVERTISED_PEER_LISTENER))) {
            throw values.refuse(
                    Settings.ADVERTISED_PEER_LISTENER,
                    "'controller.quorum.voters' has this node at %s, so make the two agree".formatted(own));
        }
    }

    private static void refuseRaftOutOfReach(SettingValues values) {
        Endpoint own = values.get(Settings.VOTERS).get(values.get(Settings.NODE_ID));
        if (own == null || !AddressSyntax.isLoopback(values.get(Settings.ADVERTISED_RAFT_LISTENER))) {
            return;
        }
        values.get(Settings.VOTERS).forEach((id, address) -> {
            if (!AddressSyntax.isLoopback(address) && !address.host().equalsIgnoreCase(own.host())) {
                throw values.refuse(
                        values.isSet(Settings.ADVERTISED_RAFT_LISTENER)
                                ? Settings.ADVERTISED_RAFT_LISTENER
                                : Settings.RAFT_LISTENER,
                        "voter %d is on another host and cannot dial a loopback address, so name a host that it can reach"
                                .formatted(id));
            }
        });
    }

    private static void refuseOtherVotersAddresses(SettingValues values, List<Bound> bound) {
        int self = values.get(Settings.NODE_ID);
        values.get(Settings.VOTERS).forEach((id, address) -> {
            for (Bound one : bound) {
                if (id != self && AddressSyntax.same(one.address(), address)) {
                    throw values.refuse(
                            one.setting(),
                            "that is the address of voter %d and this is node %d, so change 'node.id' or the port"
                                    .formatted(id, self));
                }
            }
        });
    }
}
