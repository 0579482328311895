package io.tideline.log.replication;

import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's view of its followers: how far each has come, which of them a commit must wait for, and what to ask the
 * controller to change. Only the controller changes the ISR. It answers a proposal by writing a new version of the
 * partition, whether it agrees or not, so a proposal stays open until the metadata shows one. No timeout closes it.
 */
final class InSyncSet {
    private static final Logger LOG = LoggerFactory.getLogger(InSyncSet.class);
    private static final long UNKNOWN = -1;
    private static final long RESEND_MILLIS = 300;

    private static final class Member {
        final Pace pace;
        long durableEnd = UNKNOWN;

        /** The node epoch under which {@link #durableEnd} was reported. */
        long nodeEpoch = UNKNOWN;

        Member(long lagLimitMillis) {
            this.pace = new Pace(lagLimitMillis);
        }
    }

    private final LeaderContext context;
    private final Map<Integer, Member> followers = new LinkedHashMap<>();
    private Assignment assignment;
    private @Nullable IsrChange proposal;
    private long proposalAgeMillis;

    InSyncSet(LeaderContext context, Assignment assignment) {
        this.context = context;
        this.assignment = assignment;
        update(assignment);
    }

    void update(Assignment next) {
        context.countIsrChange(assignment.isr(), next.isr());
        followers.keySet().retainAll(next.replicas());
        for (int replica : next.replicas()) {
            if (replica != next.leader()) {
                followers.computeIfAbsent(replica, id -> new Member(context.lagLimitMillis()));
            }
        }
        if (proposal != null && proposal.version() != next.version()) {
            proposal = null;
        }
        assignment = next;
    }

    boolean isFollower(int node) {
        return followers.containsKey(node);
    }

    void onDurable(int follower, long nodeEpoch, long offset) {
        Member member = Objects.requireNonNull(followers.get(follower));
        member.durableEnd = offset;
        member.nodeEpoch = nodeEpoch;
    }

    /** The lowest durable end among those a commit waits for; negative while one of them has not reported. */
    long durableEverywhere(long leaderDurableEnd) {
        long lowest = leaderDurableEnd;
        for (Map.Entry<Integer, Member> follower : followers.entrySet()) {
            // The controller may already have accepted the proposal, so its members count too.
            if (assignment.isr().contains(follower.getKey())
                    || (proposal != null && proposal.isr().contains(follower.getKey()))) {
                lowest = Math.min(lowest, follower.getValue().durableEnd);
            }
        }
        return lowest;
    }

    int liveMembers() {
        return countLive(assignment.isr());
    }

    boolean isBelowMinimum() {
        return liveMembers() < assignment.minInSyncReplicas();
    }

    /** Proposes every follower that has reached {@code offset} and is fit to join. */
    void admitFrom(long offset) {
        if (proposal != null || assignment.isr().size() == assignment.replicas().size()) {
            return;
        }
        Map<Integer, Long> joiners = new LinkedHashMap<>();
        followers.forEach((id, member) -> {
            if (!assignment.isr().contains(id)
                    && member.durableEnd >= offset
                    && context.cluster().isLiveAt(id, member.nodeEpoch)
                    // A replica that has been slow is better than no writes at all.
                    && (!member.pace.isOnProbation() || isBelowMinimum() || couldReplaceLaggard(member))) {
                member.pace.clearMark();
                joiners.put(id, member.nodeEpoch);
            }
        });
        if (!joiners.isEmpty()) {
            List<Integer> isr = new ArrayList<>(assignment.isr());
            isr.addAll(joiners.keySet());
            propose(isr, joiners);
        }
    }

    /** Lets time pass, and returns whether anything is still being timed. */
    boolean tick(long elapsedMillis, long leaderDurableEnd) {
        boolean timing = false;
        for (Map.Entry<Integer, Member> follower : followers.entrySet()) {
            Member member = follower.getValue();
            if (context.cluster().isLive(follower.getKey())) {
                member.pace.tick(elapsedMillis, member.durableEnd, leaderDurableEnd);
                timing |= member.pace.needsTicks();
            } else {
                member.pace.clearMark();
            }
        }
        if (proposal == null) {
            evictLaggards();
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

    private boolean couldReplaceLaggard(Member outsider) {
        return !outsider.pace.isLagging(outsider.durableEnd)
                && assignment.isr().stream()
                        .map(followers::get)
                        .anyMatch(member -> member != null && member.pace.isLagging(member.durableEnd));
    }

    private void evictLaggards() {
        List<Integer> isr = new ArrayList<>(assignment.isr());
        followers.forEach((id, member) -> {
            if (isr.contains(id)
                    && member.pace.isLagging(member.durableEnd)
                    && countLive(isr) > assignment.minInSyncReplicas()) {
                LOG.info(
                        "Node {} has not caught up on {} for {} ms; asking the controller to take it out of the ISR",
                        id,
                        assignment.name(),
                        context.lagLimitMillis());
                member.pace.onEvicted();
                isr.remove(id);
            }
        });
        if (isr.size() < assignment.isr().size()) {
            propose(isr, Map.of());
        }
    }

    private void propose(List<Integer> isr, Map<Integer, Long> joiners) {
        PartitionId partition = assignment.name().partition();
        proposal = new IsrChange(partition, assignment.leaderEpoch(), assignment.version(), List.copyOf(isr), joiners);
        send(proposal);
    }

    private void send(IsrChange change) {
        proposalAgeMillis = 0;
        context.propose(assignment.leaderNodeEpoch(), change);
    }

    private int countLive(List<Integer> nodes) {
        int live = 0;
        for (int node : nodes) {
            if (context.cluster().isLive(node)) {
                live++;
            }
        }
        return live;
    }
}
