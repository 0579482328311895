package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides a member's next step towards the target assignment: it first revokes what it must, and then takes what is
 * free.
 */
final class Reconciliation {
    private static final long TIMEOUT_MILLIS = 5_000;

    /**
     * What a heartbeat reports about the member's partitions.
     *
     * @param owned null if they are unchanged since its last report
     * @param isFull whether the heartbeat has every field, as when a member joins or may have missed a response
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
     * Whether the member has acknowledged the revocation. A report that omits a partition is not enough, because the
     * member may be about to start on it. The report counts at once if the member is joining, or is known to have
     * received the revocation. A member that missed a response may never have heard of the partition, and will report
     * nothing more, so its report counts once it has stood for a while.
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
                // The member has done its part, and must not be fenced for this wait.
                member.revocation.setAfter(member.profile.rebalanceMillis());
            }
        }
        boolean hasHeard = wasTold && !report.isFull();
        return report.epoch() == ConsumerHeartbeatRequest.JOIN
                || (disowns && hasHeard)
                || nowMillis >= member.disownsAtMillis;
    }
}
