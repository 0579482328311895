package io.tideline.metadata.image;

import io.tideline.metadata.records.Addresses;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.protocol.Endpoint;
import java.util.UUID;

/**
 * A node's latest registration.
 *
 * @param epoch unique in the cluster, and greater than that of every earlier registration
 * @param fenced whether the controller has given this epoch up; a fenced epoch never revives
 * @param incarnation drawn at random by the process that registered
 * @param diskId drawn at random when the node's data folder was made
 */
public record NodeInfo(
        int id,
        long epoch,
        boolean fenced,
        UUID incarnation,
        UUID diskId,
        Endpoint clientEndpoint,
        Endpoint peerEndpoint) {

    public ProducerIdBlock producerIds() {
        return ProducerIdBlock.of(epoch);
    }

    public NodeRecord encode() {
        return NodeRecord.newBuilder()
                .setNodeId(id)
                .setEpoch(epoch)
                .setFenced(fenced)
                .setIncarnation(Ids.encode(incarnation))
                .setDiskId(Ids.encode(diskId))
                .setClientAddress(Addresses.encode(clientEndpoint))
                .setPeerAddress(Addresses.encode(peerEndpoint))
                .build();
    }

    static NodeInfo decode(NodeRecord node) {
        return new NodeInfo(
                node.getNodeId(),
                node.getEpoch(),
                node.getFenced(),
                Ids.decode(node.getIncarnation()),
                Ids.decode(node.getDiskId()),
                Addresses.decode(node.getClientAddress()),
                Addresses.decode(node.getPeerAddress()));
    }

    NodeInfo asFenced() {
        return new NodeInfo(id, epoch, true, incarnation, diskId, clientEndpoint, peerEndpoint);
    }
}
