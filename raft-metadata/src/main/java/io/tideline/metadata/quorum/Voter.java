package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.IdText;
import java.util.UUID;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.thirdparty.io.netty.util.NetUtil;

/** A member of the quorum. A node that has lost its disk has lost its votes, so it is another voter. */
public record Voter(int nodeId, UUID diskId, Endpoint raftEndpoint) {
    RaftPeerId peerId() {
        return RaftPeerId.valueOf(idPrefix(nodeId) + IdText.of(diskId));
    }

    /** Whether a member is a voter of this node, on whichever disk. */
    static boolean isOnNode(RaftPeerId member, int nodeId) {
        return member.toString().startsWith(idPrefix(nodeId));
    }

    boolean goesByName() {
        return !NetUtil.isValidIpV4Address(raftEndpoint.host()) && !NetUtil.isValidIpV6Address(raftEndpoint.host());
    }

    /** As this process is to dial it. */
    RaftPeer peer(QuorumEnvironment environment) {
        return new Voter(nodeId, diskId, environment.route(raftEndpoint)).peer();
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder()
                .setId(peerId())
                .setAddress(raftEndpoint.toString())
                .build();
    }

    private static String idPrefix(int nodeId) {
        return "node" + nodeId + "_";
    }
}
