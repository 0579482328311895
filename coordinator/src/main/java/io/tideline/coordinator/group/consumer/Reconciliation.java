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
        MemberAssignment next = member.assignment.revokingOutside(target);
        if (!next.revoking().isEmpty() && !hasRevoked(member, next, report, context)) {
            return next;
        }
        member.countsAsRevokedAtMillis = Long.MAX_VALUE;
        return next.advancing(
                group.target.epoch(),
                report.epoch() == 0 ? next.epoch() : report.epoch(),
                target,
                group.members::isFree);
    }

    /**
     * Whether the member has acknowledged the revocation. A report that omits a partition is not enough, because the
     * member may be about to start on it. The report counts at once if the member is joining, or is known to have
     * received the revocation. A member that missed a response may never have heard of the partition, and will report
     * nothing more, so its report counts once it has stood for a while.
     */
    private static boolean hasRevoked(
            ConsumerMember member, MemberAssignment next, Report report, GroupContext context) {
        long nowMillis = context.timers().nowMillis();
        boolean wasTold = next.revoking().size() == member.assignment.revoking().size();
        Set<PartitionId> owned = report.owned();
        boolean omitsRevoking =
                owned != null && Collections.disjoint(owned, next.revoking().keySet());
        if (!wasTold || (owned != null && !omitsRevoking)) {
            member.countsAsRevokedAtMillis = Long.MAX_VALUE;
        }
        if (omitsRevoking && report.isFull() && member.countsAsRevokedAtMillis == Long.MAX_VALUE) {
            long timeoutMillis = Math.min(TIMEOUT_MILLIS, member.profile.rebalanceMillis() / 2);
            member.countsAsRevokedAtMillis = nowMillis + timeoutMillis;
            if (member.revocation.isSet()) {
                // The member has done its part, and must not be fenced for this wait.
                member.revocation.setAfter(member.profile.rebalanceMillis());
            }
        }
        boolean hasHeard = wasTold && !report.isFull();
        return report.epoch() == ConsumerHeartbeatRequest.JOIN
                || (omitsRevoking && hasHeard)
                || nowMillis >= member.countsAsRevokedAtMillis;
    }
}
