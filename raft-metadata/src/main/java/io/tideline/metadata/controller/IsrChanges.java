package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.List;
import java.util.Set;

/** Decides leaders' proposals to shrink or expand an ISR (Kafka's AlterPartition), by compare-and-set. */
final class IsrChanges {
    private IsrChanges() {}

    static List<MetadataRecord> decide(ClusterImage image, int leader, long nodeEpoch, List<IsrProposal> proposals) {
        DecisionBuilder draft = new DecisionBuilder(image);
        if (image.isLive(leader, nodeEpoch)) {
            for (IsrProposal proposal : proposals) {
                draft.image()
                        .partition(proposal.partition())
                        .filter(now -> now.leader() == leader && now.leaderNodeEpoch() == nodeEpoch)
                        .filter(now ->
                                now.leaderEpoch() == proposal.leaderEpoch() && now.version() == proposal.version())
                        .ifPresent(now -> answer(draft, now, proposal));
            }
        }
        return draft.records();
    }

    /** The version moves on a refusal too. That tells the leader, and no late copy of the proposal can then succeed. */
    private static void answer(DecisionBuilder draft, PartitionMetadata now, IsrProposal proposal) {
        ClusterImage image = draft.image();
        // Setting a higher minimum can leave an ISR below it, which may then grow a member at a time.
        int minimum = Math.min(
                draft.topicOf(proposal.partition()).minInSyncReplicas(now, image),
                now.isr().size());
        if (!isAllowed(image, now, proposal, minimum)) {
            draft.change(proposal.partition(), now.next(now.isr(), now.flags()));
            return;
        }
        ReplicaFlags flags = now.flags();
        for (int member : now.isr()) {
            if (!proposal.isr().contains(member) || mayJoin(image, member, proposal)) {
                flags = flags.cleared(member);
            }
        }
        draft.change(proposal.partition(), now.next(proposal.isr(), flags));
        Elections.settle(draft, proposal.partition());
    }

    private static boolean isAllowed(ClusterImage image, PartitionMetadata now, IsrProposal proposal, int minimum) {
        List<Integer> isr = proposal.isr();
        return isr.contains(now.leader())
                && now.replicas().containsAll(isr)
                && Set.copyOf(isr).size() == isr.size()
                && isr.size() >= minimum
                && isr.stream().allMatch(member -> now.isr().contains(member) || mayJoin(image, member, proposal));
    }

    /** Catching up proves something about one epoch of a node only: the next may have come back with less. */
    private static boolean mayJoin(ClusterImage image, int member, IsrProposal proposal) {
        Long provenAt = proposal.joinedAtNodeEpoch().get(member);
        return provenAt != null && image.isLive(member, provenAt);
    }
}
