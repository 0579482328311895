package io.tideline.client;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer's time in its group, from subscribing to leaving. A round gives partitions up inside a poll, joins, syncs,
 * and takes partitions on inside a poll. Heartbeats go on throughout, but for the joining. Owned by the loop.
 */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    /** Without a goodbye, the group only has to wait for the session's end. */
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(3);

    private final ConsumerParts parts;
    private final ConsumerSettings settings;
    private final Loop loop;
    private final Coordinator coordinator;
    private final GroupLeader leader;
    private final BooleanSupplier isCurrent;
    private final Duration roundLimit;
    private Set<String> topics = Set.of();
    private Generation generation = Generation.NONE;

    /** The generation in which the partitions that it holds were assigned. */
    private int ownedSince = ConsumerProtocol.NO_GENERATION;

    private CompletableFuture<Void> joined = CompletableFuture.completedFuture(null);
    private @Nullable String wantsRoundBecause;
    private boolean inRound;
    private boolean ended;
    private int failures;
    private boolean beating;
    private long heardNanos;

    /** {@code isCurrent} is asked on users' threads, and turns false the moment that they unsubscribe. */
    Membership(ConsumerParts parts, Coordinator coordinator, BooleanSupplier isCurrent) {
        this.parts = parts;
        this.settings = parts.settings();
        this.loop = parts.loop();
        this.coordinator = coordinator;
        this.leader = new GroupLeader(parts.metadata());
        this.isCurrent = isCurrent;
        this.roundLimit = settings.maxPollInterval().plus(coordinator.usualLimit());
        loop.schedule(this::beat, settings.heartbeatInterval());
    }

    Generation generation() {
        return generation;
    }

    boolean isJoining() {
        return !joined.isDone();
    }

    CompletableFuture<Void> joined() {
        return joined;
    }

    boolean needs(String topic) {
        return topics.contains(topic) || leader.topics().contains(topic);
    }

    /** To be called when the subscription or the metadata may have changed. */
    void update(Set<String> subscribed) {
        if (!subscribed.equals(topics)) {
            topics = subscribed;
            wantRound("its subscription changed");
        } else if (leader.isOutdated()) {
            wantRound("the group's topics changed");
        }
    }

    /** Acts on the error that a heartbeat or a commit got. Returns whether that may succeed after the round. */
    boolean onRefused(Generation used, ErrorCode error) {
        boolean isStale = !used.equals(generation) || isJoining();
        if (!isStale && error == ErrorCode.REBALANCE_IN_PROGRESS) {
            wantRound("the group is rebalancing");
        } else if (!isStale && Generation.isFencing(error)) {
            lose(error == ErrorCode.UNKNOWN_MEMBER_ID ? "" : generation.memberId(), "the group has gone on without it");
        }
        return error == ErrorCode.REBALANCE_IN_PROGRESS || (isStale && Generation.isFencing(error));
    }

    /** Ends it for good. Never fails. */
    CompletableFuture<Void> end() {
        ended = true;
        if (isJoining()) {
            coordinator.hangUp();
        }
        return sayGoodbye("the consumer unsubscribed or closed");
    }

    private void wantRound(String reason) {
        if (wantsRoundBecause == null) {
            wantsRoundBecause = reason;
        }
        if (!inRound && !ended) {
            inRound = true;
            round();
        }
    }

    private void round() {
        Set<String> kept = settings.isCooperative() ? topics : Set.of();
        inPoll(() -> parts.ownership().release(partition -> !kept.contains(partition.topic()), parts.listener()))
                .thenCompose(released -> joinAndSync())
                .thenCompose(this::adopt)
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        failures = 0;
                        nextRound();
                    } else {
                        onRoundFailed(Loop.causeOf(failure));
                        loop.schedule(this::nextRound, Loop.pauseAfter(++failures, failure));
                    }
                });
    }

    private void nextRound() {
        inRound = false;
        if (wantsRoundBecause != null) {
            wantRound(wantsRoundBecause);
        }
    }

    private void onRoundFailed(Throwable failure) {
        if (ended) {
            return;
        }
        ErrorCode error = failure instanceof RefusedException refusal ? refusal.error() : ErrorCode.NONE;
        wantRound("its last attempt to join failed");
        if (Generation.isFencing(error) || error == ErrorCode.REBALANCE_IN_PROGRESS) {
            onRefused(generation, error);
        } else if (!Loop.isTransient(failure) && !(failure instanceof UnreachableException)) {
            parts.mailbox()
                    .report(
                            failure instanceof TidelineException known
                                    ? known
                                    : new TidelineException(
                                            "Cannot join group '%s': %s.".formatted(coordinator.group(), failure),
                                            failure));
        }
    }

    private CompletableFuture<Set<TopicPartition>> joinAndSync() {
        String reason = Objects.requireNonNullElse(wantsRoundBecause, "");
        wantsRoundBecause = null;
        leader.resign();
        CompletableFuture<Void> done = new CompletableFuture<>();
        joined = done;
        return join(reason).thenCompose(this::sync).whenComplete((partitions, failure) -> {
            if (failure == null) {
                heardNanos = System.nanoTime();
            }
            done.complete(null);
        });
    }

    private CompletableFuture<JoinGroupResponse> join(String reason) {
        requireNotEnded();
        Set<TopicPartition> owned = parts.cursors().where(cursor -> cursor.owned);
        JoinGroupRequest request = JoinGroupRequest.builder()
                .groupId(coordinator.group())
                .memberId(generation.memberId())
                .sessionTimeoutMs((int) settings.sessionTimeout().toMillis())
                .rebalanceTimeoutMs((int) settings.maxPollInterval().toMillis())
                .protocolType(ConsumerProtocol.TYPE)
                .protocols(settings.assignors().stream()
                        .map(assignor -> new JoinGroupRequestProtocol(
                                assignor.wireName(),
                                ConsumerProtocol.writeSubscription(
                                        assignor, topics, owned, ownedSince, settings.rack())))
                        .toList())
                .reason(reason)
                .build();
        return coordinator
                .call(Apis.JOIN_GROUP, request, roundLimit, response -> {
                    if (response.errorCode() != ErrorCode.MEMBER_ID_REQUIRED.code()) {
                        check(response.errorCode());
                    }
                    return response;
                })
                .thenCompose(response -> {
                    heardNanos = System.nanoTime();
                    boolean onlyNamed = response.errorCode() == ErrorCode.MEMBER_ID_REQUIRED.code();
                    generation = new Generation(
                            response.memberId(), onlyNamed ? ConsumerProtocol.NO_GENERATION : response.generationId());
                    return onlyNamed ? join(reason) : CompletableFuture.completedFuture(response);
                });
    }

    private CompletableFuture<Set<TopicPartition>> sync(JoinGroupResponse round) {
        Assignor assignor = settings.assignors().stream()
                .filter(offered -> offered.wireName().equals(round.protocolName()))
                .findAny()
                .orElseThrow();
        CompletableFuture<List<SyncGroupRequestAssignment>> shares =
                round.leader().equals(round.memberId())
                        ? leader.assign(assignor, round.members())
                        : CompletableFuture.completedFuture(List.of());
        return shares.thenCompose(assignments -> {
            requireNotEnded();
            SyncGroupRequest request = new SyncGroupRequest(
                    coordinator.group(),
                    round.generationId(),
                    round.memberId(),
                    null,
                    ConsumerProtocol.TYPE,
                    assignor.wireName(),
                    assignments);
            return coordinator.call(Apis.SYNC_GROUP, request, roundLimit, response -> {
                check(response.errorCode());
                return ConsumerProtocol.readAssignment(response.assignment());
            });
        });
    }

    private CompletableFuture<Void> adopt(Set<TopicPartition> partitions) {
        LOG.debug("Generation {} of group '{}' assigns {}", generation.id(), coordinator.group(), partitions);
        parts.counts().rebalances.increment();
        ownedSince = generation.id();
        if (!partitions.containsAll(parts.cursors().where(cursor -> cursor.owned))) {
            wantRound("it has given partitions up");
        }
        int term = parts.cursors().term();
        return inPoll(() -> parts.ownership().adopt(partitions, term, parts.listener()));
    }

    private CompletableFuture<Void> inPoll(Runnable step) {
        return parts.mailbox().inPoll(() -> {
            synchronized (parts.ownership()) {
                if (isCurrent.getAsBoolean()) {
                    step.run();
                }
            }
        });
    }

    private void beat() {
        if (ended) {
            return;
        }
        loop.schedule(this::beat, settings.heartbeatInterval());
        if (isJoining() || !generation.isMember()) {
            return;
        }
        if (parts.mailbox().isUnattendedFor(settings.maxPollInterval())) {
            String reason = "it did not poll for " + Options.describe(settings.maxPollInterval());
            sayGoodbye(reason);
            lose("", reason);
        } else if (System.nanoTime() - heardNanos > settings.sessionTimeout().toNanos()) {
            // The coordinator may well be there, and have given the partitions to others.
            lose(
                    generation.memberId(),
                    "it has not reached its coordinator for " + Options.describe(settings.sessionTimeout()));
        } else if (!beating) {
            sendHeartbeat(generation);
        }
    }

    private void sendHeartbeat(Generation used) {
        beating = true;
        // Short enough to try a new connection within the session.
        Duration limit = settings.sessionTimeout().dividedBy(2);
        coordinator
                .call(
                        Apis.HEARTBEAT,
                        new HeartbeatRequest(coordinator.group(), used.id(), used.memberId(), null),
                        limit,
                        response -> {
                            check(response.errorCode());
                            return response;
                        })
                .whenComplete((response, failure) -> {
                    beating = false;
                    ErrorCode error = failure == null
                            ? ErrorCode.NONE
                            : Loop.causeOf(failure) instanceof RefusedException refusal
                                    ? refusal.error()
                                    : ErrorCode.NETWORK_EXCEPTION;
                    if (error == ErrorCode.NONE || error == ErrorCode.REBALANCE_IN_PROGRESS) {
                        heardNanos = System.nanoTime();
                    }
                    onRefused(used, error);
                });
    }

    private void lose(String memberId, String reason) {
        if (ended) {
            return;
        }
        if (!parts.cursors().where(cursor -> cursor.owned).isEmpty()) {
            LOG.warn("This consumer has lost its partitions in group '{}': {}.", coordinator.group(), reason);
        }
        generation = new Generation(memberId, ConsumerProtocol.NO_GENERATION);
        ownedSince = ConsumerProtocol.NO_GENERATION;
        parts.cursors().disown();
        wantRound(reason);
    }

    private CompletableFuture<Void> sayGoodbye(String reason) {
        if (generation.memberId().isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        LeaveGroupRequest request = LeaveGroupRequest.builder()
                .groupId(coordinator.group())
                .members(List.of(new MemberIdentity(generation.memberId(), null, reason)))
                .build();
        return loop.retry(
                        "leave the group",
                        LEAVE_TIMEOUT,
                        () -> coordinator.call(Apis.LEAVE_GROUP, request, response -> {
                            check(response.errorCode());
                            return response;
                        }))
                .handle((response, failure) -> null);
    }

    private void requireNotEnded() {
        if (ended) {
            throw new CancellationException();
        }
    }

    private void check(short errorCode) {
        RefusedException.check(errorCode, null, "take part in group '" + coordinator.group() + "'");
    }
}
