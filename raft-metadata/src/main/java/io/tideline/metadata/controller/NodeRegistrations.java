package io.tideline.metadata.controller;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.FenceRecord;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.SteadyRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.text.UserText;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Decides registrations and fencings. */
final class NodeRegistrations {
    private NodeRegistrations() {}

    /** @param secondClusterRemedy what the operator must do first, if this node {@link #joinsSoleVoter} */
    static Decision<RegistrationResult> register(
            ClusterImage image,
            Set<Integer> voters,
            Registration request,
            Optional<String> secondClusterRemedy,
            Upgrades upgrades) {
        DecisionBuilder draft = new DecisionBuilder(image);
        Release release = request.running().release();
        NodeInfo earlier = image.node(request.nodeId()).orElse(null);
        if (earlier != null && earlier.state().duty() == NodeState.Duty.RETIRED) {
            if (request.history().incarnations().contains(earlier.incarnation())) {
                return draft.reply(new RegistrationResult(
                        RegistrationResult.Verdict.RETIRED,
                        "Node %s has been decommissioned: leave it stopped, or add it as a new node, on an empty data folder and with the present voters in 'controller.quorum.voters'."
                                .formatted(earlier.id())));
            }
            earlier = null;
        }
        boolean otherFolder = earlier != null && !request.history().mayBeThatOf(earlier.incarnation());
        RegistrationResult result = resultOf(image, voters, request, otherFolder);
        boolean sameProcess = earlier != null && earlier.incarnation().equals(request.incarnation());
        if (result.verdict() != RegistrationResult.Verdict.ADMITTED
                || (sameProcess && image.isLive(request.nodeId()))) {
            return draft.reply(result);
        }
        if (secondClusterRemedy.isPresent() && joinsSoleVoter(image, voters, request.nodeId())) {
            return draft.reply(new RegistrationResult(
                    RegistrationResult.Verdict.DEFERRED,
                    "Node %s waits to join the cluster: %s".formatted(request.nodeId(), secondClusterRemedy.get())));
        }
        if (image.nodesAndRetired().isEmpty() && release.supports(ClusterVersion.NEWEST)) {
            upgrades.enterNewestVersion(draft);
        }
        if (earlier != null && !earlier.fenced()) {
            // The earlier process may have sent records that never reached its own disk. It must not go on under the
            // same leader epoch and write others at their offsets.
            fence(draft, earlier.id(), earlier.epoch(), FenceCause.FENCE_CAUSE_RESTARTED);
        }
        if (earlier != null && !sameProcess) {
            // Before the node is live, in case the decision is cut short between two entries.
            flagReplicas(draft, request.nodeId(), request.history().since(earlier.incarnation()));
        }
        NodeInfo node = new NodeInfo(
                request.nodeId(),
                nextEpoch(image),
                false,
                request.incarnation(),
                request.clientEndpoints(),
                request.peerEndpoint(),
                request.rack(),
                earlier == null ? 0 : earlier.relapses(),
                earlier == null || earlier.steady(),
                earlier == null
                        ? NodeState.NORMAL.withAwaitsShare(image.partitionCount() > 0)
                        : earlier.state().withStopping(false),
                draft.image().clusterVersion().has(Feature.RECORDED_RELEASES) ? release : null,
                draft.image().clusterVersion().has(Feature.REPLICA_CAPACITY) ? request.capacity() : Capacity.UNKNOWN);
        draft.add(MetadataRecord.newBuilder().setNode(node.encode()));
        Elections.settlePartitionsOf(draft, node.id());
        return draft.reply(result);
    }

    /** Whether a node is new to a cluster that has only one voter. */
    static boolean joinsSoleVoter(ClusterImage image, Set<Integer> voters, int nodeId) {
        return voters.size() == 1
                && !voters.contains(nodeId)
                && image.node(nodeId)
                        .filter(known -> known.state().duty() != NodeState.Duty.RETIRED)
                        .isEmpty();
    }

    static List<MetadataRecord> steady(ClusterImage image, int nodeId, long nodeEpoch, boolean forgiven) {
        DecisionBuilder draft = new DecisionBuilder(image);
        if (image.isLive(nodeId, nodeEpoch)) {
            draft.add(MetadataRecord.newBuilder()
                    .setSteady(SteadyRecord.newBuilder().setNodeId(nodeId).setForgiven(forgiven)));
        }
        return draft.records();
    }

    static List<MetadataRecord> markClock(ClusterImage image, int nodeId, long nodeEpoch, boolean isOff) {
        DecisionBuilder draft = new DecisionBuilder(image);
        image.node(nodeId)
                .filter(node -> image.isLive(nodeId, nodeEpoch) && node.state().clockIsOff() != isOff)
                .ifPresent(node -> draft.change(nodeId, node.state().withClockOff(isOff)));
        return draft.records();
    }

    /** Marks a node as being in controlled shutdown, and returns whether that is new. */
    static boolean beginControlledShutdown(DecisionBuilder draft, int nodeId, UUID incarnation) {
        Optional<NodeInfo> node = draft.image()
                .node(nodeId)
                .filter(known -> !known.fenced()
                        && known.incarnation().equals(incarnation)
                        && !known.state().stopping());
        node.ifPresent(known -> draft.change(nodeId, known.state().withStopping(true)));
        return node.isPresent();
    }

    /** For a node that holds no replica. If it still runs, it asks to register again, and learns that it is retired. */
    static void retire(DecisionBuilder draft, NodeInfo node) {
        if (!node.fenced()) {
            fence(draft, node.id(), node.epoch(), FenceCause.FENCE_CAUSE_RETIRED);
        }
        draft.change(node.id(), node.state().withDuty(NodeState.Duty.RETIRED));
        if (!draft.image().settings().madeFor(node.id()).isEmpty()) {
            draft.add(MetadataRecord.newBuilder().setSettings(LiveSettings.encode(node.id(), Map.of())));
        }
    }

    /** Does nothing unless this very epoch is live: evidence against one process says nothing about the next. */
    static List<MetadataRecord> fence(ClusterImage image, int nodeId, long nodeEpoch, FenceCause cause) {
        DecisionBuilder draft = new DecisionBuilder(image);
        if (image.isLive(nodeId, nodeEpoch)) {
            fence(draft, nodeId, nodeEpoch, cause);
        }
        return draft.records();
    }

    private static void fence(DecisionBuilder draft, int nodeId, long nodeEpoch, FenceCause cause) {
        draft.add(MetadataRecord.newBuilder()
                .setFence(FenceRecord.newBuilder()
                        .setNodeId(nodeId)
                        .setEpoch(nodeEpoch)
                        .setCause(cause)));
        Elections.settlePartitionsOf(draft, nodeId);
    }

    /** No node ever leaves the image, so the greatest epoch in it is the last one given. */
    private static long nextEpoch(ClusterImage image) {
        long epoch = image.nodesAndRetired().stream()
                        .mapToLong(NodeInfo::epoch)
                        .max()
                        .orElse(0)
                + 1;
        // A node that has run for long must not share its producer ids with a new one.
        Set<Long> slots = image.nodes().stream()
                .map(node -> node.epoch() % ProducerIdLayout.SLOTS)
                .collect(Collectors.toSet());
        while (slots.contains(epoch % ProducerIdLayout.SLOTS) && slots.size() < ProducerIdLayout.SLOTS) {
            epoch++;
        }
        return epoch;
    }

    private static void flagReplicas(DecisionBuilder draft, int nodeId, FolderHistory.Condition condition) {
        if (condition == FolderHistory.Condition.CLEAN) {
            return;
        }
        for (PartitionId id : draft.image().load(nodeId).replicas()) {
            PartitionMetadata now = draft.image().partition(id).orElseThrow();
            ReplicaFlags flagged = condition == FolderHistory.Condition.LOST
                    ? now.flags().withLost(nodeId)
                    : now.flags().withDoubted(nodeId);
            if (now.isr().contains(nodeId) && !flagged.equals(now.flags())) {
                draft.change(id, now.next(now.isr(), flagged));
            }
        }
    }

    private static RegistrationResult resultOf(
            ClusterImage image, Set<Integer> voters, Registration request, boolean otherFolder) {
        int id = request.nodeId();
        if (!request.clusterId().equals(image.clusterId())) {
            return new RegistrationResult(
                    RegistrationResult.Verdict.REFUSED,
                    "Node %s's data folder belongs to cluster %s, not to cluster %s: check 'log.dirs' and 'controller.quorum.voters'."
                            .formatted(id, UserText.quote(request.clusterId()), UserText.quote(image.clusterId())));
        }
        Optional<String> mismatch = Upgrades.mismatchOf(id, request.running().release(), image.clusterVersion());
        if (mismatch.isPresent()) {
            return new RegistrationResult(RegistrationResult.Verdict.REFUSED, mismatch.get());
        }
        if (request.history().lastImageVersion() > image.version()) {
            // Let in, the node would delete every partition that this older metadata does not know.
            return RegistrationResult.ofOlderMetadata(id);
        }
        if (otherFolder && image.isLive(id)) {
            return new RegistrationResult(
                    RegistrationResult.Verdict.CONTESTED,
                    "Node %s is already running on another data folder: stop that process, or give this node an unused 'node.id'."
                            .formatted(id));
        }
        if (otherFolder && request.seated() && !voters.equals(Set.of(id))) {
            return new RegistrationResult(
                    RegistrationResult.Verdict.UNSEAT, "its data folder is older than the one it last ran on");
        }
        return RegistrationResult.ADMITTED;
    }
}
