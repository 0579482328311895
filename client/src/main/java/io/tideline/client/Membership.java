package io.tideline.client;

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
abstract sealed class Membership permits ClassicMembership, ConsumerProtocolMembership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    /** Without a goodbye, the group only has to wait for the session's end. */
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(3);

    final ConsumerParts parts;
    final ConsumerSettings settings;
    final Loop loop;
    final Coordinator coordinator;

    private final BooleanSupplier isCurrent;
    private boolean ended;
    private long heardNanos;

    /** {@code isCurrent} is asked on users' threads, and turns false the moment that they unsubscribe. */
    Membership(ConsumerParts parts, Coordinator coordinator, BooleanSupplier isCurrent) {
        this.parts = parts;
        this.settings = parts.settings();
        this.loop = parts.loop();
        this.coordinator = coordinator;
        this.isCurrent = isCurrent;
        loop.schedule(this::tick, settings.heartbeatInterval());
    }

    static Membership begin(ConsumerParts parts, Coordinator coordinator, BooleanSupplier isCurrent) {
        return switch (parts.settings().protocol()) {
            case CLASSIC -> new ClassicMembership(parts, coordinator, isCurrent);
            case CONSUMER -> new ConsumerProtocolMembership(parts, coordinator, isCurrent);
        };
    }

    abstract Generation generation();

    /** Completes when the coordinator holds no request of this member. */
    abstract CompletableFuture<Void> joined();

    abstract boolean needs(String topic);

    /** To be called when the subscription or the metadata may have changed. */
    abstract void update(Set<String> subscribed);

    /** Acts on the error that a commit got. Returns whether a later attempt may succeed. */
    abstract boolean onRefused(Generation used, ErrorCode error);

    /** Tells the coordinator that the member goes. Never fails. */
    abstract CompletableFuture<Void> sayGoodbye(boolean keepsPlace, String reason);

    /** Drops the partitions, and joins again once a poll has told the listener. */
    abstract void lose(boolean hasLeft, String reason);

    /** Called at each {@link ConsumerSettings#heartbeatInterval} at which it is a member in good standing. */
    void onTick() {}

    /** Ends it for good. A static member that is only closing keeps its place for its next process. Never fails. */
    final CompletableFuture<Void> end(boolean closing) {
        parts.mailbox().reportAtEveryPoll(null);
        if (ended) {
            return CompletableFuture.completedFuture(null);
        }
        ended = true;
        if (!joined().isDone()) {
            coordinator.hangUp();
        }
        return sayGoodbye(closing && settings.instanceId() != null, "the consumer unsubscribed or closed");
    }

    final boolean hasEnded() {
        return ended;
    }

    /** The coordinator has shown that it counts this member. */
    final void onHeard() {
        heardNanos = System.nanoTime();
    }

    /** It must not join again, or the two processes would take the place from each other for ever. */
    final void onInstanceFenced() {
        if (ended) {
            return;
        }
        ended = true;
        String reason = "another consumer has taken over instance id '%s'".formatted(settings.instanceId());
        disown(reason);
        inPoll(() -> parts.ownership().release(any -> false, parts.listener()));
        parts.mailbox()
                .reportAtEveryPoll(ClientErrors.refusal(
                        ErrorCode.FENCED_INSTANCE_ID,
                        "Cannot %s: %s. Close this one, and give each that runs at one time an id of its own."
                                .formatted(task(), reason)));
    }

    final void disown(String reason) {
        if (!parts.cursors().where(cursor -> cursor.owned).isEmpty()) {
            LOG.warn("This consumer has lost its partitions in group '{}': {}.", coordinator.group(), reason);
        }
        parts.cursors().disown();
    }

    final CompletableFuture<Void> inPoll(Runnable step) {
        return parts.mailbox().inPoll(() -> {
            synchronized (parts.ownership()) {
                if (isCurrent.getAsBoolean()) {
                    step.run();
                }
            }
        });
    }

    /** Has a poll throw it, unless it will pass by itself or is reported by the metadata. */
    final void report(Throwable failure) {
        if (!ClientErrors.isTransient(failure) && !(failure instanceof UnreachableException)) {
            parts.mailbox()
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

    /** For how long a member goes on without a word from its coordinator. */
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
        if (parts.mailbox().isUnattendedFor(settings.maxPollInterval())) {
            String reason = "it did not poll for " + Durations.describe(settings.maxPollInterval());
            sayGoodbye(false, reason);
            // With no member id, a static member would take the place of a successor that has started meanwhile.
            lose(settings.instanceId() == null, reason);
        } else if (System.nanoTime() - heardNanos > silenceLimit().toNanos()) {
            // The coordinator may well be there, and have given the partitions to others.
            lose(false, "it has not reached its coordinator for " + Durations.describe(silenceLimit()));
        } else {
            onTick();
        }
    }
}
