package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Standing;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides what follows from replicas' reports. What it remembers is lost with the controller, and is then sent again. */
final class ReplicaReports {

    private record Candidate(int node, long nodeEpoch, ReplicaReport report) {}

    private final Map<PartitionId, Map<Integer, Candidate>> candidates = new HashMap<>();

    List<MetadataRecord> decide(ClusterImage image, int node, long nodeEpoch, List<ReplicaReport> reports) {
        Draft draft = new Draft(image);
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
    void tidy(ClusterImage image) {
        candidates
                .keySet()
                .removeIf(id -> image.partition(id)
                        .filter(now -> now.leader() == Partition.NO_LEADER)
                        .isEmpty());
    }

    private void act(Draft draft, Partition now, Candidate from) {
        PartitionId id = from.report().partition();
        Standing standing = now.standing();
        switch (from.report().kind()) {
            case CANDIDATE, IMPATIENT_CANDIDATE -> compareLogs(draft, now, from);
            case DAMAGED -> restate(draft, id, now, standing.withDamaged(from.node(), true));
            case MENDED -> restate(draft, id, now, standing.withDamaged(from.node(), false));
            case CANNOT_LEAD -> {
                Optional<NodeInfo> successor = Elections.successor(draft.image(), now);
                if (now.leader() == from.node() && successor.isPresent()) {
                    draft.change(id, now.ledBy(successor, standing.withYielded(from.node())));
                }
            }
            case LEADER_LACKS_RECORDS -> {
                // While the reporter is in the ISR, this leader can have committed nothing of its own.
                if (now.leader() != Partition.NO_LEADER
                        && now.isr().contains(from.node())
                        && !standing.lost().contains(from.node())) {
                    restate(draft, id, now, standing.withLost(now.leader()));
                }
            }
        }
    }

    private static void restate(Draft draft, PartitionId id, Partition now, Standing next) {
        if (!next.equals(now.standing())) {
            draft.change(id, now.next(now.isr(), next));
            Elections.settle(draft, id);
        }
    }

    /** If any member's log is whole, the greatest has every committed record. */
    private void compareLogs(Draft draft, Partition now, Candidate from) {
        if (now.leader() != Partition.NO_LEADER || !now.standing().doubted().contains(from.node())) {
            return;
        }
        ClusterImage image = draft.image();
        PartitionId id = from.report().partition();
        Map<Integer, Candidate> heard = candidates.computeIfAbsent(id, unused -> new TreeMap<>());
        heard.put(from.node(), from);
        heard.values()
                .removeIf(candidate -> candidate.report().leaderEpoch() != now.leaderEpoch()
                        || !image.isLive(candidate.node(), candidate.nodeEpoch()));
        List<Integer> unheard = now.isr().stream()
                .filter(node -> !now.standing().lost().contains(node) && !heard.containsKey(node))
                .toList();
        boolean impatient = from.report().kind() == ReplicaReport.Kind.IMPATIENT_CANDIDATE;
        if (unheard.stream().anyMatch(node -> !impatient || image.isLive(node))) {
            return;
        }
        Candidate best = Collections.max(
                heard.values(),
                Comparator.<Candidate>comparingInt(one -> one.report().lastEpoch())
                        .thenComparingLong(one -> one.report().endOffset())
                        .thenComparingInt(one -> -image.load(one.node()).leading()));

        candidates.remove(id);
        draft.change(id, now.ledBy(image.node(best.node()), now.standing()));
    }
}
