package io.tideline.broker.control;

import io.netty.util.NetUtil;
import io.tideline.broker.StartupException;
import io.tideline.metadata.controller.Switches;
import io.tideline.metadata.quorum.Environment;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.protocol.Endpoint;
import java.net.InetAddress;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The settings of a node that the control plane needs.
 *
 * @param voters each voter's peer address, by node id
 * @param rack empty if the node has none
 */
public record ControlConfig(
        int nodeId,
        Endpoint advertisedClientEndpoint,
        Endpoint peerListener,
        Endpoint raftListener,
        Map<Integer, Endpoint> voters,
        String rack,
        Switches switches,
        TopicDefaults topicDefaults,
        Environment environment) {

    public ControlConfig {
        if (!Set.of(1, 3, 5).contains(voters.size())) {
            throw new StartupException(
                    "'controller.quorum.voters' lists %s voters: list 1, 3 or 5.".formatted(voters.size()));
        }
        voters = Collections.unmodifiableSortedMap(new TreeMap<>(voters));
    }

    /** Where other nodes reach this one. */
    Endpoint peerEndpoint() {
        return voters.getOrDefault(nodeId, reachable(peerListener, advertisedClientEndpoint.host()));
    }

    /** Where other voters reach this one's Ratis. */
    Endpoint raftEndpoint() {
        return reachable(raftListener, peerEndpoint().host());
    }

    /** Nobody can dial "every interface", so such a listener goes by a host that others already know this node by. */
    private static Endpoint reachable(Endpoint listener, String knownHost) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(listener.host());
        return literal != null && literal.isAnyLocalAddress() ? new Endpoint(knownHost, listener.port()) : listener;
    }
}
