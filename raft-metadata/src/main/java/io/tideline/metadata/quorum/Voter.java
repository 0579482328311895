package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.IdText;
import java.util.UUID;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/** A member of the quorum. A node that has lost its disk has lost its votes, so it is another voter. */
public record Voter(int nodeId, UUID diskId, Endpoint raftEndpoint) {
    RaftPeerId peerId() {
        return RaftPeerId.valueOf(idPrefix() + IdText.of(diskId));
    }

    /** Whether a member is this voter, or an earlier one of the same node. */
    boolean sharesNodeWith(RaftPeerId member) {
        return member.toString().startsWith(idPrefix());
    }

    /** As this process is to dial it. */
    RaftPeer peer(Environment environment) {
        return new Voter(nodeId, diskId, environment.route(raftEndpoint)).peer();
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder()
                .setId(peerId())
                .setAddress(raftEndpoint.toString())
                .build();
    }

    private String idPrefix() {
        return "node" + nodeId + "_";
    }
}
