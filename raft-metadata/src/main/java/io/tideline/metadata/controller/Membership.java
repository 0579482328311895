package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.FenceRecord;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.UserText;
import java.util.List;
import java.util.Optional;

/** Decides registrations and fencings. */
final class Membership {
    private Membership() {}

    /** The reply is a sentence for the operator of a node that is refused. One that is let in sees so in the image. */
    static Decision<Optional<String>> register(ClusterImage image, Registration request) {
        Draft draft = new Draft(image);
        Optional<String> refusal = refusalOf(image, request);
        if (refusal.isPresent()) {
            return draft.reply(refusal);
        }
        NodeInfo earlier = image.node(request.nodeId()).orElse(null);
        if (earlier != null && !earlier.fenced()) {
            if (earlier.incarnation().equals(request.incarnation())) {
                return draft.reply(Optional.empty());
            }
            // The earlier process may have sent records that never reached its own disk. It must not go on under the
            // same leader epoch and write others at their offsets.
            fence(draft, earlier.id(), earlier.epoch(), FenceCause.FENCE_CAUSE_RESTARTED);
        }
        NodeInfo node = new NodeInfo(
                request.nodeId(),
                lastEpoch(image) + 1,
                false,
                request.incarnation(),
                request.diskId(),
                request.clientEndpoint(),
                request.peerEndpoint());
        draft.add(MetadataRecord.newBuilder().setNode(node.encode()));
        Elections.settlePartitionsOf(draft, node.id());
        return draft.reply(Optional.empty());
    }

    /** Does nothing unless this very epoch is live: evidence against one process says nothing about the next. */
    static List<MetadataRecord> fence(ClusterImage image, int nodeId, long nodeEpoch, FenceCause cause) {
        Draft draft = new Draft(image);
        if (image.isLive(nodeId, nodeEpoch)) {
            fence(draft, nodeId, nodeEpoch, cause);
        }
        return draft.records();
    }

    private static void fence(Draft draft, int nodeId, long nodeEpoch, FenceCause cause) {
        draft.add(MetadataRecord.newBuilder()
                .setFence(FenceRecord.newBuilder()
                        .setNodeId(nodeId)
                        .setEpoch(nodeEpoch)
                        .setCause(cause)));
        Elections.settlePartitionsOf(draft, nodeId);
    }

    /** No node ever leaves the image, so the greatest epoch in it is the last one given. */
    private static long lastEpoch(ClusterImage image) {
        return image.nodes().stream().mapToLong(NodeInfo::epoch).max().orElse(0);
    }

    private static Optional<String> refusalOf(ClusterImage image, Registration request) {
        int id = request.nodeId();
        if (!request.clusterId().equals(image.clusterId())) {
            return Optional.of(
                    "Node %s's data folder belongs to cluster %s, not to cluster %s: check 'log.dirs' and 'controller.quorum.voters'."
                            .formatted(id, UserText.quote(request.clusterId()), UserText.quote(image.clusterId())));
        }
        Optional<NodeInfo> known = image.node(id);
        if (known.isPresent() && !known.get().diskId().equals(request.diskId())) {
            return Optional.of(
                    "Node %s is already registered with another data folder: point 'log.dirs' at that folder, or give this node an unused 'node.id'."
                            .formatted(id));
        }
        if (request.lastNodeEpoch() > known.map(NodeInfo::epoch).orElse(0L)
                || request.lastImageVersion() > image.version()) {
            // Let in, the node would delete every partition that this older metadata does not know.
            return Optional.of(
                    "Node %s's data folder is newer than the cluster's metadata: start the voters on their latest data folders."
                            .formatted(id));
        }
        return Optional.empty();
    }
}
