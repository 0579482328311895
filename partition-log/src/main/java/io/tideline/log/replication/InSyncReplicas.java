package io.tideline.log.replication;

import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A leader's view of its followers: how far each has come, which of them a commit must wait for, and what to ask the
 * controller to change. Only the controller changes the ISR. It answers a proposal by writing a new version of the
 * partition, whether it agrees or not, so a proposal stays open until the metadata shows one. No timeout closes it.
 */
final class InSyncReplicas {

    private static final long UNKNOWN = -1;
    private static final long RESEND_MILLIS = 300;

    /**
     * A former leader that yielded could not reach this node, so a shorter silence is enough to remove it from the ISR.
     */
    private static final long YIELDED_SILENCE_MILLIS = 500;

    /** How well a replica can take part in a commit, the worst first. */
    private enum Fitness {
        /** It may lack committed records. */
        LOST,
        DOWN,
        FULL,
        LAGGING,
        /** It is about to go down, and leaving first spares commits the wait for that to be noticed. */
        STOPPING,
        FIT
    }

    private static final class Member {
        final FollowerLag lag;
        long durableEnd = UNKNOWN;

        /** The node epoch under which {@link #durableEnd} was reported. */
        long nodeEpoch = UNKNOWN;

        Member(long lagLimitMillis) {
            this.lag = new FollowerLag(lagLimitMillis);
        }
    }

    private final LeaderContext context;
    private final Map<Integer, Member> followers = new LinkedHashMap<>();
    private ReplicaAssignment assignment;
    private @Nullable IsrProposal proposal;
    private long proposalAgeMillis;

    InSyncReplicas(LeaderContext context, ReplicaAssignment assignment) {
        this.context = context;
        this.assignment = assignment;
        update(assignment);
    }

    void update(ReplicaAssignment next) {
        context.countIsrChange(assignment.isr(), next.isr());
        followers.keySet().retainAll(next.replicas());
        for (int replica : next.replicas()) {
            if (replica != next.leader()) {
                followers.computeIfAbsent(replica, id -> new Member(context.lagLimitMillis()));
            }
        }
        if (proposal != null && proposal.version() != next.partitionEpoch()) {
            proposal = null;
        }
        assignment = next;
    }

    boolean isFollower(int node) {
        return followers.containsKey(node);
    }

    Set<Integer> followers() {
        return followers.keySet();
    }

    /**
     * Whether a commit waits for a follower. The controller may already have accepted the proposal, so that counts too.
     */
    boolean isAwaited(int follower) {
        return assignment.isr().contains(follower)
                || (proposal != null && proposal.isr().contains(follower));
    }

    /**
     * The followers that could be elected next. That includes those that are down, since a leader that is cut off would
     * not hear of their return.
     */
    List<Integer> possibleSuccessors() {
        return followers.keySet().stream().filter(this::isAwaited).toList();
    }

    void onDurable(int follower, long nodeEpoch, long offset) {
        Member member = member(follower);
        member.durableEnd = offset;
        member.nodeEpoch = nodeEpoch;
    }

    /** The lowest durable end among those a commit waits for; negative while one of them has not reported. */
    long durableEverywhere(long leaderDurableEnd) {
        // Nothing commits while the ISR is smaller than min.insync.replicas, which may have been raised.
        long lowest = assignment.isr().size() < assignment.minInSyncReplicas() ? UNKNOWN : leaderDurableEnd;
        for (Map.Entry<Integer, Member> follower : followers.entrySet()) {
            if (isAwaited(follower.getKey())) {
                lowest = Math.min(lowest, follower.getValue().durableEnd);
            }
        }
        return lowest;
    }

    /** The durable end of the follower that is furthest behind. One that has not reported counts as {@code unknown}. */
    long lowestFollowerEnd(long leaderEnd, long unknown) {
        return followers.values().stream()
                .mapToLong(member -> member.durableEnd == UNKNOWN ? unknown : member.durableEnd)
                .min()
                .orElse(leaderEnd);
    }

    /** The members that are up and can take records. */
    int ableMembers() {
        int able = 0;
        for (int node : assignment.isr()) {
            able += isAble(node) ? 1 : 0;
        }
        return able;
    }

    boolean isBelowMinimum() {
        return ableMembers() < assignment.minInSyncReplicas();
    }

    /**
     * Expands the ISR: proposes every follower that has reached {@code offset}, is ready otherwise, and is fit to join
     * or to be trusted again.
     */
    void maybeExpandIsr(long offset, IntPredicate isReady) {
        boolean allIn = assignment.isr().size() == assignment.replicas().size();
        if (proposal != null || (allIn && !assignment.flags().anyMustCatchUp())) {
            return;
        }
        Map<Integer, Long> joiners = new LinkedHashMap<>();
        followers.forEach((id, member) -> {
            if (member.durableEnd >= offset
                    && isReady.test(id)
                    && context.cluster().isLiveAt(id, member.nodeEpoch)
                    && mayJoin(id, member)) {
                joiners.put(id, member.nodeEpoch);
            }
        });
        if (!joiners.isEmpty()) {
            List<Integer> isr = new ArrayList<>(assignment.isr());
            for (int id : joiners.keySet()) {
                if (!isr.contains(id)) {
                    member(id).lag.clearMark();
                    isr.add(id);
                }
            }
            propose(isr, joiners);
        }
    }

    /**
     * Shrinks the ISR: proposes to drop the members that hold commits up, the worst first, as far as the minimum
     * allows.
     */
    void maybeShrinkIsr() {
        if (proposal != null || assignment.isr().size() <= assignment.minInSyncReplicas()) {
            return;
        }
        List<Integer> leaving = assignment.isr().stream()
                .filter(node -> fitnessOf(node) != Fitness.FIT || hasYieldedAndGone(node))
                .sorted(Comparator.comparing(this::fitnessOf))
                .limit(assignment.isr().size() - assignment.minInSyncReplicas())
                .toList();
        for (int node : leaving) {
            if (fitnessOf(node) == Fitness.LAGGING) {

                member(node).lag.onEvicted();
            }
        }
        if (!leaving.isEmpty()) {
            propose(
                    assignment.isr().stream()
                            .filter(node -> !leaving.contains(node))
                            .toList(),
                    Map.of());
        }
    }

    /**
     * Whether this leader cannot commit where the others might. If it would have to shrink the ISR below the minimum,
     * the fault is more likely its own than that of all the rest.
     */
    boolean shouldYield() {
        if (proposal != null) {
            return false;
        }
        boolean full = context.isDiskFull();
        return assignment.isr().stream()
                        .anyMatch(node -> isFollower(node) && fitnessOf(node) == (full ? Fitness.FIT : Fitness.LAGGING))
                && followers.keySet().stream().filter(this::isAble).count() >= assignment.minInSyncReplicas();
    }

    /** Advances the lag timers, shrinks the ISR if need be, and returns whether another tick is needed. */
    boolean tick(long elapsedMillis, long leaderDurableEnd) {
        boolean timing = false;
        for (Map.Entry<Integer, Member> follower : followers.entrySet()) {
            Member member = follower.getValue();
            if (context.cluster().isLive(follower.getKey())) {
                member.lag.tick(
                        elapsedMillis,
                        member.durableEnd,
                        leaderDurableEnd,
                        context.followerNode(follower.getKey()).reports);
                timing |= member.lag.needsTicks();
            } else {
                member.lag.clearMark();
            }
        }
        if (proposal == null) {
            maybeShrinkIsr();
        } else {
            proposalAgeMillis += elapsedMillis;
            if (proposalAgeMillis >= RESEND_MILLIS) {
                send(proposal);
            }
        }
        return timing || hasOpenProposal();
    }

    boolean hasOpenProposal() {
        return proposal != null;
    }

    private boolean mayJoin(int node, Member member) {
        if (context.followerNode(node).full) {
            return false;
        }
        if (assignment.isr().contains(node)) {
            return assignment.flags().mustCatchUp(node);
        }
        if (isStoppingAlone(node)) {
            return false;
        }
        // A replica that has been slow is better than no writes at all.
        return !member.lag.isOnProbation()
                || isBelowMinimum()
                || (fitnessOf(node) == Fitness.FIT
                        && assignment.isr().stream().anyMatch(other -> fitnessOf(other) == Fitness.LAGGING));
    }

    private boolean isAble(int node) {
        return fitnessOf(node).compareTo(Fitness.LAGGING) >= 0;
    }

    private Fitness fitnessOf(int node) {
        if (!isFollower(node)) {
            return Fitness.FIT;
        } else if (assignment.flags().lost().contains(node)) {
            return Fitness.LOST;
        } else if (!context.cluster().isLive(node)) {
            return Fitness.DOWN;
        } else if (context.followerNode(node).full) {
            return Fitness.FULL;
        }
        if (member(node).lag.isLagging(member(node).durableEnd)) {
            return Fitness.LAGGING;
        }
        return isStoppingAlone(node) ? Fitness.STOPPING : Fitness.FIT;
    }

    /** A cluster that stops as a whole keeps its ISRs, so that any node can lead when it starts again. */
    private boolean isStoppingAlone(int node) {
        Set<Integer> stopping = context.cluster().stopping();
        return stopping.contains(node) && !stopping.contains(assignment.leader());
    }

    private boolean hasYieldedAndGone(int node) {
        return isFollower(node)
                && assignment.flags().yielded().contains(node)
                && member(node).lag.isSilent(member(node).durableEnd, YIELDED_SILENCE_MILLIS);
    }

    private Member member(int follower) {
        return Objects.requireNonNull(followers.get(follower));
    }

    private void propose(List<Integer> isr, Map<Integer, Long> joiners) {
        Invariant.check(
                isr.size() >= Math.min(assignment.isr().size(), assignment.minInSyncReplicas()),
                "a leader would shrink the ISR below its minimum");
        PartitionId partition = assignment.name().partition();
        proposal = new IsrProposal(
                partition, assignment.leaderEpoch(), assignment.partitionEpoch(), List.copyOf(isr), joiners);
        send(proposal);
    }

    private void send(IsrProposal change) {
        proposalAgeMillis = 0;
        context.propose(assignment.leaderNodeEpoch(), change);
    }
}
