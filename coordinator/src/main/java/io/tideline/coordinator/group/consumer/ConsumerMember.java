package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.text.UserText;
import java.util.function.BiConsumer;

/**
 * A member of the consumer protocol. Its profile and assignment are in the log; the rest is reset by a coordinator
 * failover.
 */
final class ConsumerMember {
    final Timers.Timer session;

    /** Set while the member has partitions to revoke. */
    final Timers.Timer revocation;

    ConsumerMemberProfile profile;
    MemberAssignment assignment = MemberAssignment.nothing(0);

    /** How many of its records are appended and not yet committed. */
    int uncommittedWrites;

    /** The highest member epoch that it has sent since it joined. A heartbeat with a lower one is stale. */
    int sentEpoch;

    /** Whether it may have acknowledged its revocation to an earlier coordinator. */
    boolean mayHaveReported;

    /**
     * When a report that omitted the partitions being revoked counts as an acknowledgement; see {@link Reconciliation}.
     */
    long countsAsRevokedAtMillis = Long.MAX_VALUE;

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
