package io.tideline.client.internal.consumer;

import io.tideline.client.RefusedException;
import io.tideline.client.TidelineException;
import io.tideline.client.UnreachableException;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.Durations;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer's time in its group, from subscribing to leaving: what both protocols have in common. Partitions are given
 * up and taken on inside a poll, and heartbeats go on in the background. Owned by the loop.
 */
abstract sealed class ConsumerMembership permits ClassicMembership, ConsumerProtocolMembership {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerMembership.class);

    /** Short, since if leaving fails the group only has to wait for the session timeout. */
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(3);

    final ConsumerContext context;
    final ConsumerSettings settings;
    final ClientLoop loop;
    final CoordinatorClient coordinator;

    private final BooleanSupplier isCurrent;
    private boolean ended;
    private long sessionRenewedNanos;

    /** {@code isCurrent} is asked on users' threads, and turns false the moment that they unsubscribe. */
    ConsumerMembership(ConsumerContext context, CoordinatorClient coordinator, BooleanSupplier isCurrent) {
        this.context = context;
        this.settings = context.settings();
        this.loop = context.loop();
        this.coordinator = coordinator;
        this.isCurrent = isCurrent;
        loop.schedule(this::tick, settings.heartbeatInterval());
    }

    static ConsumerMembership begin(ConsumerContext context, CoordinatorClient coordinator, BooleanSupplier isCurrent) {
        return switch (context.settings().protocol()) {
            case CLASSIC -> new ClassicMembership(context, coordinator, isCurrent);
            case CONSUMER -> new ConsumerProtocolMembership(context, coordinator, isCurrent);
        };
    }

    abstract MemberGeneration generation();

    /** Completes when the coordinator holds no request of this member. */
    abstract CompletableFuture<Void> joined();

    abstract boolean needs(String topic);

    /** To be called when the subscription or the metadata may have changed. */
    abstract void update(Set<String> subscribed);

    /** Acts on the error that a commit got. Returns whether a later attempt may succeed. */
    abstract boolean onRefused(MemberGeneration used, ErrorCode error);

    /** Tells the coordinator that the member leaves. Never fails. */
    abstract CompletableFuture<Void> leaveGroup(boolean keepsPlace, String reason);

    /** Drops the partitions, and joins again once a poll has told the listener. */
    abstract void lose(boolean hasLeft, String reason);

    /** Called at each {@link ConsumerSettings#heartbeatInterval} while it is a member and no timeout has expired. */
    void onTick() {}

    /** Ends it for good. A static member that is only closing keeps its place for its next process. Never fails. */
    final CompletableFuture<Void> end(boolean closing) {
        context.pollEvents().reportAtEveryPoll(null);
        if (ended) {
            return CompletableFuture.completedFuture(null);
        }
        ended = true;
        if (!joined().isDone()) {
            coordinator.hangUp();
        }
        return leaveGroup(closing && settings.instanceId() != null, "the consumer unsubscribed or closed");
    }

    final boolean hasEnded() {
        return ended;
    }

    /** A response has shown that the coordinator still has this member. */
    final void onSessionRenewed() {
        sessionRenewedNanos = System.nanoTime();
    }

    /** It must not join again, or the two processes would take the place from each other for ever. */
    final void onInstanceFenced() {
        if (ended) {
            return;
        }
        ended = true;
        String reason = "another consumer has taken over instance id '%s'".formatted(settings.instanceId());
        disown(reason);
        inPoll(() -> context.ownership().release(any -> false, context.listener()));
        context.pollEvents()
                .reportAtEveryPoll(ClientErrors.refusal(
                        ErrorCode.FENCED_INSTANCE_ID,
                        "Cannot %s: %s. Close this one, and give each that runs at one time an id of its own."
                                .formatted(task(), reason)));
    }

    final void disown(String reason) {
        if (!context.cursors().where(cursor -> cursor.owned).isEmpty()) {
            LOG.warn("This consumer has lost its partitions in group '{}': {}.", coordinator.group(), reason);
        }
        context.cursors().disown();
    }

    final CompletableFuture<Void> inPoll(Runnable step) {
        return context.pollEvents().inPoll(() -> {
            synchronized (context.ownership()) {
                if (isCurrent.getAsBoolean()) {
                    step.run();
                }
            }
        });
    }

    /** Has a poll throw it, unless it will pass by itself or is reported by the metadata. */
    final void report(Throwable failure) {
        if (!ClientErrors.isTransient(failure) && !(failure instanceof UnreachableException)) {
            context.pollEvents()
                    .report(
                            failure instanceof TidelineException known
                                    ? known
                                    : new TidelineException(
                                            "Cannot join group '%s': %s.".formatted(coordinator.group(), failure),
                                            failure));
        }
    }

    final <T> CompletableFuture<Void> leave(Supplier<CompletableFuture<T>> attempt) {
        return loop.retry("leave the group", LEAVE_TIMEOUT, attempt).handle((response, failure) -> null);
    }

    /** How long the coordinator may be silent: short enough to try a new connection within the session. */
    final Duration heartbeatLimit() {
        return settings.sessionTimeout().dividedBy(2);
    }

    final String task() {
        return "take part in group '" + coordinator.group() + "'";
    }

    static ErrorCode errorOf(Throwable failure) {
        return ClientErrors.causeOf(failure) instanceof RefusedException refusal
                ? ClientErrors.codeOf(refusal)
                : ErrorCode.NETWORK_EXCEPTION;
    }

    /** For how long a member goes on with no response from its coordinator. */
    Duration silenceLimit() {
        return settings.sessionTimeout();
    }

    private void tick() {
        if (ended) {
            return;
        }
        loop.schedule(this::tick, settings.heartbeatInterval());
        if (!joined().isDone() || !generation().isMember()) {
            return;
        }
        if (context.pollEvents().hasNotPolledFor(settings.maxPollInterval())) {
            String reason = "it did not poll for " + Durations.describe(settings.maxPollInterval());
            leaveGroup(false, reason);
            // With no member id, a static member would take the place of a successor that has started meanwhile.
            lose(settings.instanceId() == null, reason);
        } else if (System.nanoTime() - sessionRenewedNanos > silenceLimit().toNanos()) {
            // The coordinator may well be there, and have given the partitions to others.
            lose(false, "it has not reached its coordinator for " + Durations.describe(silenceLimit()));
        } else {
            onTick();
        }
    }
}
