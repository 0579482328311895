package io.tideline.broker.config;

import static io.tideline.broker.config.Settings.ADVERTISED_LISTENERS;
import static io.tideline.broker.config.Settings.HTTP_LISTENER;
import static io.tideline.broker.config.Settings.LISTENERS;
import static io.tideline.broker.config.Settings.NODE_ID;
import static io.tideline.broker.config.Settings.PEER_LISTENER;
import static io.tideline.broker.config.Settings.RAFT_LISTENER;
import static io.tideline.broker.config.Settings.VOTERS;

import io.tideline.protocol.Endpoint;
import java.util.List;

/** What must hold between a node's addresses, each of which is well formed by itself. */
final class AddressRules {
    private static final List<Setting<Endpoint>> BOUND =
            List.of(LISTENERS, PEER_LISTENER, RAFT_LISTENER, HTTP_LISTENER);

    private AddressRules() {}

    static void check(SettingValues values) {
        refuseAdvertisedWildcards(values);
        refuseSharedPorts(values);
        refuseOtherVotersAddresses(values);
        refuseRaftOutOfReach(values);
    }

    private static void refuseAdvertisedWildcards(SettingValues values) {
        if (!values.isSet(ADVERTISED_LISTENERS) && Addresses.isWildcard(values.get(LISTENERS))) {
            throw values.refuse(
                    LISTENERS,
                    "clients cannot dial a wildcard address, so also set 'advertised.listeners' to one they can reach");
        }
        String reason = "others cannot dial a wildcard address, so name a host that they can reach";
        if (values.isSet(VOTERS) && values.get(VOTERS).values().stream().anyMatch(Addresses::isWildcard)) {
            throw values.refuse(VOTERS, reason);
        }
        for (Setting<Endpoint> advertised : List.of(ADVERTISED_LISTENERS, PEER_LISTENER, RAFT_LISTENER)) {
            if (Addresses.isWildcard(values.get(advertised))) {
                throw values.refuse(advertised, reason);
            }
        }
    }

    private static void refuseSharedPorts(SettingValues values) {
        for (int index = 0; index < BOUND.size(); index++) {
            Setting<Endpoint> setting = BOUND.get(index);
            for (Setting<Endpoint> earlier : BOUND.subList(0, index)) {
                if (Addresses.collide(values.get(setting), values.get(earlier))) {
                    throw values.refuse(
                            setting,
                            "'%s' has port %d too, so give each listener its own"
                                    .formatted(
                                            earlier.name(), values.get(earlier).port()));
                }
            }
        }
    }

    private static void refuseRaftOutOfReach(SettingValues values) {
        Endpoint own = values.get(VOTERS).get(values.get(NODE_ID));
        if (own == null || !Addresses.isLoopback(values.get(RAFT_LISTENER))) {
            return;
        }
        values.get(VOTERS).forEach((id, address) -> {
            if (!Addresses.isLoopback(address) && !address.host().equalsIgnoreCase(own.host())) {
                throw values.refuse(
                        RAFT_LISTENER,
                        "voter %d is on another host and cannot dial a loopback address, so name a host that it can reach"
                                .formatted(id));
            }
        });
    }

    private static void refuseOtherVotersAddresses(SettingValues values) {
        int self = values.get(NODE_ID);
        values.get(VOTERS).forEach((id, address) -> {
            for (Setting<Endpoint> setting : BOUND) {
                if (id != self && Addresses.same(values.get(setting), address)) {
                    throw values.refuse(
                            setting,
                            "that is the address of voter %d and this is node %d, so change 'node.id' or the port"
                                    .formatted(id, self));
                }
            }
        });
    }
}
