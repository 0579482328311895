package io.tideline.broker.group;

import io.tideline.protocol.PartitionId;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides a member's next step towards the target: first it gives up what it must, and then it takes what is free. */
final class Reconciliation {
    /**
     * What a heartbeat says of the member's partitions.
     *
     * @param owned null if they are as it last said
     * @param isFull whether it repeats everything, as a member does that joins or may have missed an answer
     */
    record Report(int epoch, @Nullable Set<PartitionId> owned, boolean isFull) {}

    private Reconciliation() {}

    static Holding next(ConsumerGroup group, ConsumerMember member, Report report, GroupContext context) {
        if (group.target.isReachedBy(member)) {
            return member.holding;
        }
        Set<PartitionId> target = group.target.of(member);
        Holding shedding = member.holding.shedding(target);
        if (!shedding.revoking().isEmpty() && !hasLetGo(member, shedding, report, context)) {
            return shedding;
        }
        member.disownsAtMillis = Long.MAX_VALUE;
        return shedding.advancing(
                group.target.epoch(),
                report.epoch() == 0 ? shedding.epoch() : report.epoch(),
                target,
                group.roster::isFree);
    }

    /**
     * A member that does not list a partition may be about to start on it, unless it has been told to give it up or has
     * missed an answer. So it is told, and has to say so again. One that never began may find nothing new to say, and
     * is taken at its earlier word before its time runs out.
     */
    private static boolean hasLetGo(ConsumerMember member, Holding shedding, Report report, GroupContext context) {
        long nowMillis = context.timers().nowMillis();
        boolean wasTold = shedding.revoking().size() == member.holding.revoking().size();
        Set<PartitionId> owned = report.owned();
        if (owned == null && wasTold) {
            return nowMillis >= member.disownsAtMillis;
        }
        boolean disowns = owned != null && Collections.disjoint(owned, shedding.revoking().keySet());
        long patienceMillis = Math.min(
                member.profile.rebalanceMillis(),
                context.config().consumerSessionTimeout().toMillis());
        member.disownsAtMillis = disowns ? nowMillis + patienceMillis / 2 : Long.MAX_VALUE;
        return disowns && (wasTold || report.isFull());
    }
}
