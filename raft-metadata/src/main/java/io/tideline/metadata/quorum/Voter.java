package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.IdText;
import java.util.UUID;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/** A member of the quorum. A node that has lost its disk has lost its votes, so it is another voter. */
public record Voter(int nodeId, UUID diskId, Endpoint raftEndpoint) {
    RaftPeerId peerId() {
        return RaftPeerId.valueOf("node" + nodeId + "_" + IdText.of(diskId));
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder()
                .setId(peerId())
                .setAddress(raftEndpoint.toString())
                .build();
    }
}
