package io.tideline.metadata.image;

import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.version.Feature;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A node's latest registration.
 *
 * @param epoch unique in the cluster, and greater than that of every earlier registration
 * @param fenced whether the controller has ended this epoch; a fenced epoch never revives
 * @param incarnation drawn at random by the process that registered
 * @param clientEndpoints by the name of the listener
 * @param rack empty if it has none
 * @param relapses how often the node has lately been fenced for silence or a stalled disk
 * @param steady whether it has been healthy for long enough since then to be trusted with leaderships
 * @param release null until the cluster has {@link Feature#RECORDED_RELEASES}
 * @param capacity unknown until it has {@link Feature#REPLICA_CAPACITY}
 */
public record NodeInfo(
        int id,
        long epoch,
        boolean fenced,
        UUID incarnation,

        Map<String, Endpoint> clientEndpoints,
        Endpoint peerEndpoint,
        String rack,
        int relapses,
        boolean steady,
        NodeState state,
        @Nullable Release release,
        Capacity capacity) {

    /** Empty if the node has no such listener, in which case that listener's clients are not told of it. */
    public Optional<Endpoint> endpointOn(String listener) {
        return Optional.ofNullable(clientEndpoints.get(listener));
    }

    public NodeRecord encode() {
        NodeRecord.Builder node = NodeRecord.newBuilder()
                .setNodeId(id)
                .setEpoch(epoch)
                .setFenced(fenced)
                .setIncarnation(Ids.encode(incarnation))
                .setRelapses(relapses)
                .setSteady(steady)
                .setRack(rack)
                .setState(state.encode())
                .putAllClientAddresses(StoredEndpoints.encode(clientEndpoints))
                .setPeerAddress(StoredEndpoints.encode(peerEndpoint));
        if (!capacity.equals(Capacity.UNKNOWN)) {
            node.setCapacity(capacity.encode());
        }
        return (release == null ? node : node.setRelease(release.encode())).build();
    }

    public NodeInfo running(Release next, Capacity nextCapacity) {
        return new NodeInfo(
                id,
                epoch,
                fenced,
                incarnation,
                clientEndpoints,
                peerEndpoint,
                rack,
                relapses,
                steady,
                state,
                next,
                nextCapacity);
    }

    static NodeInfo decode(NodeRecord node) {
        return new NodeInfo(
                node.getNodeId(),
                node.getEpoch(),
                node.getFenced(),
                Ids.decode(node.getIncarnation()),
                StoredEndpoints.decode(node.getClientAddressesMap()),
                StoredEndpoints.decode(node.getPeerAddress()),
                node.getRack(),
                node.getRelapses(),
                node.getSteady(),
                NodeState.decode(node.getState()),
                node.hasRelease() ? Release.decode(node.getRelease()) : null,
                Capacity.decode(node.getCapacity()));
    }

    NodeInfo asFenced(FenceCause cause) {
        boolean sick = cause == FenceCause.FENCE_CAUSE_SILENT || cause == FenceCause.FENCE_CAUSE_STALLED;
        return new NodeInfo(
                id,
                epoch,
                true,
                incarnation,
                clientEndpoints,
                peerEndpoint,
                rack,
                sick ? relapses + 1 : relapses,
                steady && !sick,
                state,
                release,
                capacity);
    }

    NodeInfo asSteady(boolean forgiven) {
        return new NodeInfo(
                id,
                epoch,
                fenced,
                incarnation,
                clientEndpoints,
                peerEndpoint,
                rack,
                forgiven ? 0 : relapses,
                true,
                state,
                release,
                capacity);
    }

    NodeInfo with(NodeState next) {
        return new NodeInfo(
                id,
                epoch,
                fenced,
                incarnation,
                clientEndpoints,
                peerEndpoint,
                rack,
                relapses,
                steady,
                next,
                release,
                capacity);
    }
}
