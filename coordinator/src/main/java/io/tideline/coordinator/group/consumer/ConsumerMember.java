package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.text.UserText;
import java.util.function.BiConsumer;

/** A member of the consumer protocol. Its profile and holding are in the log; the rest starts afresh with a coordinator. */
final class ConsumerMember {
    final Timers.Timer session;

    /** Set while it has partitions to give up. */
    final Timers.Timer revocation;

    ConsumerMemberProfile profile;
    MemberAssignment assignment = MemberAssignment.nothing(0);

    /** How many of its records are appended and not yet committed. */
    int unsettled;

    /** The highest that it has sent since it joined. A heartbeat with a lower one has been overtaken. */
    int shownEpoch;

    /** Whether an earlier coordinator may have had its word on what it is giving up. */
    boolean mayHaveReported;

    /** When a report that lacked what it is giving up counts as having done so; see {@link Reconciliation}. */
    long disownsAtMillis = Long.MAX_VALUE;

    /** {@code onOverdue} is given the end of a sentence that says what the member has failed to do. */
    ConsumerMember(ConsumerMemberProfile profile, GroupContext context, BiConsumer<ConsumerMember, String> onOverdue) {
        long sessionMillis = context.config().consumerSessionTimeout().toMillis();
        this.profile = profile;
        this.session =
                context.timers().of(() -> onOverdue.accept(this, "sent no heartbeat for " + sessionMillis + " ms."));
        this.revocation = context.timers()
                .of(() -> onOverdue.accept(
                        this, "did not give up its partitions within " + this.profile.rebalanceMillis() + " ms."));
    }

    String id() {
        return profile.memberId();
    }

    @Override
    public String toString() {
        return "Member " + UserText.quote(id()) + " of client " + UserText.quote(profile.clientId());
    }
}
