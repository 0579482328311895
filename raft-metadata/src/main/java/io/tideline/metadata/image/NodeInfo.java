package io.tideline.metadata.image;

import io.tideline.metadata.records.Addresses;
import io.tideline.metadata.records.FenceCause;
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
 * @param rack empty if it has none
 * @param relapses how often the node has lately been fenced for silence or a stalled disk
 * @param steady whether it has been well for long enough since then to be trusted with leaderships
 */
public record NodeInfo(
        int id,
        long epoch,
        boolean fenced,
        UUID incarnation,

        Endpoint clientEndpoint,
        Endpoint peerEndpoint,
        String rack,
        int relapses,
        boolean steady,
        NodeState state) {

    public ProducerIdBlock producerIds() {
        return ProducerIdBlock.of(epoch);
    }

    public NodeRecord encode() {
        return NodeRecord.newBuilder()
                .setNodeId(id)
                .setEpoch(epoch)
                .setFenced(fenced)
                .setIncarnation(Ids.encode(incarnation))
                .setRelapses(relapses)
                .setSteady(steady)
                .setRack(rack)
                .setState(state.encode())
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
                Addresses.decode(node.getClientAddress()),
                Addresses.decode(node.getPeerAddress()),
                node.getRack(),
                node.getRelapses(),
                node.getSteady(),
                NodeState.decode(node.getState()));
    }

    NodeInfo asFenced(FenceCause cause) {
        boolean sick = cause == FenceCause.FENCE_CAUSE_SILENT || cause == FenceCause.FENCE_CAUSE_STALLED;
        return new NodeInfo(
                id,
                epoch,
                true,
                incarnation,
                clientEndpoint,
                peerEndpoint,
                rack,
                sick ? relapses + 1 : relapses,
                steady && !sick,
                state);
    }

    NodeInfo asSteady(boolean forgiven) {
        return new NodeInfo(
                id,
                epoch,
                fenced,
                incarnation,
                clientEndpoint,
                peerEndpoint,
                rack,
                forgiven ? 0 : relapses,
                true,
                state);
    }

    NodeInfo with(NodeState next) {
        return new NodeInfo(id, epoch, fenced, incarnation, clientEndpoint, peerEndpoint, rack, relapses, steady, next);
    }
}
