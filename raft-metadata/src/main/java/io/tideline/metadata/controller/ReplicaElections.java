package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import io.tideline.protocol.replica.ReplicaReport;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Decides what follows from replicas' reports: their flags, the end of a handover, an election by comparing logs, and an unclean
 * leader election. What it remembers is lost with the controller, and is then sent again.
 */
final class ReplicaElections {

    private record Candidate(int node, long nodeEpoch, ReplicaReport report) {}

    private final Map<PartitionId, Map<Integer, Candidate>> candidates = new HashMap<>();

    List<MetadataRecord> decide(ClusterImage image, int node, long nodeEpoch, List<ReplicaReport> reports) {
        DecisionBuilder draft = new DecisionBuilder(image);
        if (image.isLive(node, nodeEpoch)) {
            for (ReplicaReport report : reports) {
                draft.image()
                        .partition(report.partition())
                        .filter(now -> now.leaderEpoch() == report.leaderEpoch()
                                && now.replicas().contains(node))
                        .ifPresent(now -> act(draft, now, new Candidate(node, nodeEpoch, report)));
            }
        }
        return draft.records();
    }

    /** Forgets the candidates of partitions that no longer need one. */
    void dropStaleCandidates(ClusterImage image) {
        candidates
                .keySet()
                .removeIf(id -> image.partition(id)
                        .filter(now -> now.leader() == PartitionMetadata.NO_LEADER)
                        .isEmpty());
    }

    private void act(DecisionBuilder draft, PartitionMetadata now, Candidate from) {
        PartitionId id = from.report().partition();
        ReplicaFlags flags = now.flags();
        switch (from.report().kind()) {
            case CANDIDATE, IMPATIENT_CANDIDATE -> compareLogs(draft, now, from);
            case DAMAGED -> changeFlags(draft, id, now, flags.withDamaged(from.node(), true));
            case REPAIRED -> changeFlags(draft, id, now, flags.withDamaged(from.node(), false));
            case CANNOT_LEAD -> {
                Optional<NodeInfo> successor = Elections.successor(draft.image(), now);
                if (now.leader() == from.node() && successor.isPresent()) {
                    draft.change(id, now.ledBy(successor, flags.withYielded(from.node())));
                }
            }
            case DRAINED, NOT_DRAINED -> {
                // A drained leader accepts writes again only under a later partition version, or after it has reported
                // NOT_DRAINED.
                if (now.leader() == from.node()
                        && now.isHandingOver()
                        && now.version() == from.report().version()) {
                    if (from.report().kind() == ReplicaReport.Kind.DRAINED) {
                        Handovers.complete(draft, id);
                    } else {
                        draft.change(id, now.handingTo(PartitionMetadata.NO_LEADER));
                    }
                }
            }
            case LEADER_LACKS_RECORDS -> {
                // While the reporter is in the ISR, this leader can have committed nothing of its own.
                if (now.leader() != PartitionMetadata.NO_LEADER
                        && now.isr().contains(from.node())
                        && !flags.lost().contains(from.node())) {
                    changeFlags(draft, id, now, flags.withLost(now.leader()));
                }
            }
        }
    }

    private static void changeFlags(DecisionBuilder draft, PartitionId id, PartitionMetadata now, ReplicaFlags next) {
        if (!next.equals(now.flags())) {
            draft.change(id, now.next(now.isr(), next));
            Elections.settle(draft, id);
        }
    }

    /**
     * ISR members that restarted uncleanly are elected only by comparing their logs, and never because a timeout has
     * passed.
     */
    private void compareLogs(DecisionBuilder draft, PartitionMetadata now, Candidate from) {
        if (now.leader() != PartitionMetadata.NO_LEADER) {
            return;
        }
        ClusterImage image = draft.image();
        PartitionId id = from.report().partition();
        candidates.computeIfAbsent(id, unused -> new TreeMap<>()).put(from.node(), from);
        Map<Integer, Candidate> heard = heardOf(image, id);
        List<Integer> doubted = now.flags().doubted();
        boolean hasHeardLiveMembers = doubted.stream().filter(image::isLive).allMatch(heard::containsKey);
        if (doubted.contains(from.node())
                && hasHeardLiveMembers
                && Elections.awaited(image, id).isEmpty()) {
            candidates.remove(id);
            draft.change(
                    id,
                    now.ledBy(
                            greatest(image, heard.values().stream().filter(one -> doubted.contains(one.node()))),
                            now.flags()));
        } else if (draft.topicOf(id).config().uncleanElection(image.settings().clusterDefaults())
                && hasHeardAll(image, id)
                && (doubted.stream().noneMatch(image::isLive)
                        || from.report().kind() == ReplicaReport.Kind.IMPATIENT_CANDIDATE)) {
            electUncleanly(draft, id);
        }
    }

    /**
     * Elects the live replica with the greatest log, whatever it may lack, and returns whether there is one. Others fill the
     * ISR up to its minimum as members that have lost records, so that nothing commits until they have caught up.
     */
    boolean electUncleanly(DecisionBuilder draft, PartitionId id) {
        ClusterImage image = draft.image();
        PartitionMetadata now = draft.partition(id);
        Optional<NodeInfo> elected = greatest(image, heardOf(image, id).values().stream());
        elected.ifPresent(leader -> draft.change(
                id,
                now.uncleanlyLedBy(
                        leader,
                        now.replicas().stream()
                                .filter(node -> node != leader.id())
                                .sorted(Comparator.comparing(node -> !image.isLive(node)))
                                .limit(draft.topicOf(id).minInSyncReplicas(now, image) - 1L)
                                .toList())));
        return elected.isPresent();
    }

    boolean hasHeardAll(ClusterImage image, PartitionId id) {
        return image.partition(id).orElseThrow().replicas().stream()
                .filter(image::isLive)
                .allMatch(heardOf(image, id)::containsKey);
    }

    private Map<Integer, Candidate> heardOf(ClusterImage image, PartitionId id) {
        Map<Integer, Candidate> heard = candidates.getOrDefault(id, new TreeMap<>());
        int leaderEpoch = image.partition(id).orElseThrow().leaderEpoch();
        heard.values()
                .removeIf(candidate -> candidate.report().leaderEpoch() != leaderEpoch
                        || !image.isLive(candidate.node(), candidate.nodeEpoch()));
        return heard;
    }

    private static Optional<NodeInfo> greatest(ClusterImage image, Stream<Candidate> among) {
        return among.max(Comparator.<Candidate>comparingInt(one -> one.report().lastEpoch())
                        .thenComparingLong(one -> one.report().endOffset())
                        // A copy from a backup may have missed a deletion, and nothing else.
                        .thenComparingLong(one -> one.report().startOffset())
                        .thenComparingInt(one -> -image.load(one.node()).leading()))
                .flatMap(best -> image.node(best.node()));
    }
}
