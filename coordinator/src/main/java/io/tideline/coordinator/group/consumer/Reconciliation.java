package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides a member's next step towards the target: first it gives up what it must, and then it takes what is free. */
final class Reconciliation {
    private static final long TIMEOUT_MILLIS = 5_000;

    /**
     * What a heartbeat says of the member's partitions.
     *
     * @param owned null if they are as it last said
     * @param isFull whether it repeats everything, as a member does that joins or may have missed an answer
     */
    record Report(int epoch, @Nullable Set<PartitionId> owned, boolean isFull) {}

    private Reconciliation() {}

    static MemberAssignment next(ConsumerGroup group, ConsumerMember member, Report report, GroupContext context) {
        if (group.target.isReachedBy(member)) {
            return member.assignment;
        }
        Set<PartitionId> target = group.target.of(member);
        MemberAssignment shedding = member.assignment.shedding(target);
        if (!shedding.revoking().isEmpty() && !hasLetGo(member, shedding, report, context)) {
            return shedding;
        }
        member.disownsAtMillis = Long.MAX_VALUE;
        return shedding.advancing(
                group.target.epoch(),
                report.epoch() == 0 ? shedding.epoch() : report.epoch(),
                target,
                group.members::isFree);
    }

    /**
     * A member that does not list a partition may be about to start on it. Its word counts at once if it is joining, or
     * is known to have heard that it must give the partition up. One that has missed an answer may never have heard of the
     * partition, and then has nothing more to say. So its word counts once it has stood for a while.
     */
    private static boolean hasLetGo(
            ConsumerMember member, MemberAssignment shedding, Report report, GroupContext context) {
        long nowMillis = context.timers().nowMillis();
        boolean wasTold =
                shedding.revoking().size() == member.assignment.revoking().size();
        Set<PartitionId> owned = report.owned();
        boolean disowns =
                owned != null && Collections.disjoint(owned, shedding.revoking().keySet());
        if (!wasTold || (owned != null && !disowns)) {
            member.disownsAtMillis = Long.MAX_VALUE;
        }
        if (disowns && report.isFull() && member.disownsAtMillis == Long.MAX_VALUE) {
            long timeoutMillis = Math.min(TIMEOUT_MILLIS, member.profile.rebalanceMillis() / 2);
            member.disownsAtMillis = nowMillis + timeoutMillis;
            if (member.revocation.isSet()) {
                // It has done its part, and must not be fenced for this wait.
                member.revocation.setAfter(member.profile.rebalanceMillis());
            }
        }
        boolean hasHeard = wasTold && !report.isFull();
        return report.epoch() == ConsumerHeartbeatRequest.JOIN
                || (disowns && hasHeard)
                || nowMillis >= member.disownsAtMillis;
    }
}
