package io.tideline.broker.event;

import io.tideline.metadata.controller.Elections;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.event.Level;

/** How one partition differs between two images, and why, as far as the later one shows. */
public record PartitionChange(
        ClusterImage after, String topic, int index, PartitionMetadata was, PartitionMetadata now) {

    /** Leaves out the partitions that were created or deleted. */
    public static List<PartitionChange> all(ClusterImage before, ImageChange change) {
        List<PartitionChange> changes = new ArrayList<>();
        for (PartitionId id : change.partitions()) {
            PartitionMetadata was = before.partition(id).orElse(null);
            PartitionMetadata now = change.image().partition(id).orElse(null);
            if (was != null && now != null) {
                changes.add(new PartitionChange(
                        change.image(), before.topic(id.topicId()).orElseThrow().name(), id.index(), was, now));
            }
        }
        return changes;
    }

    public boolean isElection() {
        return now.leader() != PartitionMetadata.NO_LEADER
                && (now.leader() != was.leader() || now.leaderNodeEpoch() != was.leaderNodeEpoch());
    }

    public List<Integer> leftIsr() {
        return without(was.isr(), now.isr());
    }

    public List<Integer> joinedIsr() {
        return without(now.isr(), was.isr());
    }

    void describe(ChangeSummary summary) {
        describeLeader(summary);
        for (int node : leftIsr()) {
            add(summary, Level.INFO, "Node " + node + " is out of sync for %s: " + whyOutOfSync(node));
        }
        for (int node : joinedIsr()) {
            add(summary, Level.INFO, "Node " + node + " is in sync for %s: it has caught up");
        }
        describeFlags(summary);
        if (now.isMoving() && !(was.isMoving() && was.target().equals(now.target()))) {
            add(
                    summary,
                    Level.INFO,
                    "Moving %s: from nodes " + now.origin() + " to " + now.target() + ", " + whyMoving());
        } else if (!now.isMoving() && (was.isMoving() || !was.replicas().equals(now.replicas()))) {
            boolean undone = was.isMoving() && !now.replicas().equals(was.target());
            add(
                    summary,
                    Level.INFO,
                    (undone ? "Called off the move of" : "Moved") + " %s: the replicas are on nodes " + now.replicas());
        }
    }

    private void describeLeader(ChangeSummary summary) {
        if (now.uncleanEpoch() != was.uncleanEpoch()) {
            add(
                    summary,
                    Level.WARN,
                    "Node " + now.leader() + " leads %s: by an unclean election, so records that only nodes "
                            + was.isr() + " had are lost. Its log says from which offset");

        } else if (isElection()) {
            add(summary, Level.INFO, "Node " + now.leader() + " leads %s: " + whyElected());
        } else if (now.leader() == PartitionMetadata.NO_LEADER && was.leader() != PartitionMetadata.NO_LEADER) {
            add(
                    summary,
                    Level.WARN,
                    "No node leads %s: " + whyElected() + ", and no other in-sync replica can take over yet");
        }
    }

    private void describeFlags(ChangeSummary summary) {
        ReplicaFlags earlier = was.flags();
        ReplicaFlags later = now.flags();
        if (later.equals(earlier)) {
            return;
        }
        if (later.lost().containsAll(now.isr()) && !earlier.lost().containsAll(was.isr())) {
            add(
                    summary,
                    Level.ERROR,
                    "No replica has all of %s: every in-sync one has lost records. The files are kept, and nobody leads");
        }
        for (int node : without(later.doubted(), earlier.doubted())) {
            if (after.isLive(node) && !awaited().isEmpty()) {
                add(
                        summary,
                        Level.WARN,
                        "Node " + node + " cannot lead %s alone: it restarted uncleanly. Start a node of " + awaited()
                                + ", or give up what only those may have with 'tideline cluster elect-leaders --unclean'");
            }
        }
        for (int node : without(later.lost(), earlier.lost())) {
            add(summary, Level.WARN, "Node " + node + " has lost records of %s: it must catch up before it can lead");
        }
        for (int node : without(later.damaged(), earlier.damaged())) {
            add(summary, Level.WARN, "Node " + node + " is repairing %s: it has found damage on its disk");
        }
        for (int node : without(earlier.damaged(), later.damaged())) {
            add(summary, Level.INFO, "Node " + node + " no longer has damage in %s");
        }
    }

    private List<Integer> awaited() {
        return Elections.awaited(
                after, new PartitionId(after.topic(topic).orElseThrow().id(), index));
    }

    private String whyElected() {
        int former = was.leader();
        if (former == PartitionMetadata.NO_LEADER) {
            return "an in-sync replica can lead again";
        } else if (after.isLive(former) && !after.isLive(former, was.leaderNodeEpoch())) {
            return "node " + former + " has restarted";
        } else if (now.flags().yielded().contains(former)) {
            return "node " + former + " could not commit";
        }
        return troubleOf(former)
                .or(() -> Optional.of("is in maintenance")
                        .filter(any -> stateOf(former).duty() == NodeState.Duty.MAINTENANCE))
                .map(trouble -> "node " + former + " " + trouble)
                .orElse(
                        now.leader() == now.preferred()
                                ? "it is the preferred leader"
                                : "node " + former + " has handed over");
    }

    private String whyOutOfSync(int node) {
        return "it " + troubleOf(node).orElse("has fallen behind, or has no room");
    }

    private Optional<String> troubleOf(int node) {
        if (!after.isLive(node)) {
            return Optional.of("is down");
        } else if (stateOf(node).stopping()) {
            return Optional.of("is stopping");
        } else if (!now.replicas().contains(node)) {
            return Optional.of("no longer has a replica");
        } else if (was.flags().lost().contains(node) || now.flags().lost().contains(node)) {
            return Optional.of("has lost records");
        }
        return Optional.empty();
    }

    private String whyMoving() {
        if (now.removing().stream().anyMatch(node -> !stateOf(node).takesReplicas())) {
            return "to empty a node";
        }
        return now.adding().stream().anyMatch(node -> stateOf(node).awaitsShare())
                ? "to give a new node its share"
                : "on request";
    }

    private NodeState stateOf(int node) {
        return after.node(node).map(NodeInfo::state).orElse(NodeState.NORMAL);
    }

    private void add(ChangeSummary summary, Level level, String form) {
        summary.ofPartition(level, form, topic, index);
    }

    private static List<Integer> without(List<Integer> nodes, List<Integer> others) {
        return nodes.equals(others)
                ? List.of()
                : nodes.stream().filter(node -> !others.contains(node)).toList();
    }
}
