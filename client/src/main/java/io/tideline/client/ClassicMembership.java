package io.tideline.client;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Membership in the classic protocol. A round gives partitions up inside a poll, joins, syncs, and takes partitions on
 * inside a poll. Heartbeats go on throughout, but for the joining. Owned by the loop.
 */
final class ClassicMembership extends Membership {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicMembership.class);

    private final GroupLeader leader;

    private final Duration roundLimit;
    private Set<String> topics = Set.of();
    private Generation generation = Generation.NONE;

    /** The generation in which the partitions that it holds were assigned. */
    private int ownedSince = ConsumerProtocol.NO_GENERATION;

    private CompletableFuture<Void> joined = CompletableFuture.completedFuture(null);
    private @Nullable String wantsRoundBecause;
    private boolean inRound;
    private int failures;
    private boolean beating;

    ClassicMembership(ConsumerParts parts, Coordinator coordinator, BooleanSupplier isCurrent) {
        super(parts, coordinator, isCurrent);
        this.leader = new GroupLeader(parts.metadata(), coordinator);
        this.roundLimit = settings.maxPollInterval().plus(coordinator.usualLimit());
    }

    @Override
    Generation generation() {
        return generation;
    }

    @Override
    CompletableFuture<Void> joined() {
        return joined;
    }

    @Override
    boolean needs(String topic) {
        return topics.contains(topic) || leader.topics().contains(topic);
    }

    @Override
    void update(Set<String> subscribed) {
        if (!subscribed.equals(topics)) {
            topics = subscribed;
            wantRound("its subscription changed");
        } else if (leader.isOutdated()) {
            wantRound("the group's topics changed");
        }
    }

    /** Also for the error of a heartbeat or a round. */
    @Override
    boolean onRefused(Generation used, ErrorCode error) {
        boolean isStale = !used.equals(generation) || !joined.isDone();
        if (!isStale && error == ErrorCode.REBALANCE_IN_PROGRESS) {
            wantRound("the group is rebalancing");
        } else if (!isStale && error == ErrorCode.FENCED_INSTANCE_ID) {
            onInstanceFenced();
        } else if (!isStale && Generation.isFencing(error)) {
            lose(error == ErrorCode.UNKNOWN_MEMBER_ID, "the group has gone on without it");
        }
        return error == ErrorCode.REBALANCE_IN_PROGRESS || (isStale && Generation.isFencing(error));
    }

    @Override
    CompletableFuture<Void> sayGoodbye(boolean keepsPlace, String reason) {
        if (keepsPlace || generation.memberId().isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        LeaveGroupRequest request = LeaveGroupRequest.builder()
                .groupId(coordinator.group())
                .members(List.of(new MemberIdentity(generation.memberId(), settings.instanceId(), reason)))
                .build();
        return leave(() -> coordinator.call(Apis.LEAVE_GROUP, request, response -> {
            check(response.errorCode());
            return response;
        }));
    }

    @Override
    void lose(boolean hasLeft, String reason) {
        if (hasEnded()) {
            return;
        }
        disown(reason);
        generation = generationOf(hasLeft ? "" : generation.memberId(), ConsumerProtocol.NO_GENERATION);
        ownedSince = ConsumerProtocol.NO_GENERATION;
        wantRound(reason);
    }

    @Override
    void onTick() {
        if (beating) {
            return;
        }
        beating = true;
        Generation used = generation;
        coordinator
                .call(
                        Apis.HEARTBEAT,
                        new HeartbeatRequest(coordinator.group(), used.id(), used.memberId(), used.instanceId()),
                        heartbeatLimit(),
                        response -> {
                            check(response.errorCode());
                            return response;
                        })
                .whenComplete((response, failure) -> {
                    beating = false;
                    ErrorCode error = failure == null ? ErrorCode.NONE : errorOf(failure);
                    if (error == ErrorCode.NONE || error == ErrorCode.REBALANCE_IN_PROGRESS) {
                        onHeard();
                    }
                    onRefused(used, error);
                });
    }

    private void wantRound(String reason) {
        if (wantsRoundBecause == null) {
            wantsRoundBecause = reason;
        }
        if (!inRound && !hasEnded()) {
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
                        onRoundFailed(ClientErrors.causeOf(failure));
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
        if (hasEnded()) {
            return;
        }
        ErrorCode error = errorOf(failure);
        wantRound("its last attempt to join failed");
        if (Generation.isFencing(error) || error == ErrorCode.REBALANCE_IN_PROGRESS) {
            onRefused(generation, error);
        } else {
            report(failure);
        }
    }

    private CompletableFuture<Set<TopicPartition>> joinAndSync() {
        requireNotEnded();
        String reason = Objects.requireNonNullElse(wantsRoundBecause, "");
        wantsRoundBecause = null;
        leader.resign();
        CompletableFuture<Void> done = new CompletableFuture<>();
        joined = done;
        return join(reason).thenCompose(this::sync).whenComplete((partitions, failure) -> {
            if (failure == null) {
                onHeard();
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
                .groupInstanceId(settings.instanceId())
                .sessionTimeoutMs((int) settings.sessionTimeout().toMillis())
                .rebalanceTimeoutMs((int) settings.maxPollInterval().toMillis())
                .protocolType(ConsumerProtocol.TYPE)
                .protocols(settings.assignors().stream()
                        .map(assignor -> new JoinGroupRequestProtocol(
                                Assignors.protocolNameOf(assignor),
                                MemberMetadata.writeSubscription(assignor, topics, owned, ownedSince, settings.rack())))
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
                    onHeard();
                    boolean onlyNamed = response.errorCode() == ErrorCode.MEMBER_ID_REQUIRED.code();
                    generation = generationOf(
                            response.memberId(), onlyNamed ? ConsumerProtocol.NO_GENERATION : response.generationId());
                    return onlyNamed ? join(reason) : CompletableFuture.completedFuture(response);
                });
    }

    private CompletableFuture<Set<TopicPartition>> sync(JoinGroupResponse round) {
        Assignor assignor = settings.assignors().stream()
                .filter(offered -> Assignors.protocolNameOf(offered).equals(round.protocolName()))
                .findAny()
                .orElseThrow();
        CompletableFuture<List<SyncGroupRequestAssignment>> shares =
                !round.leader().equals(round.memberId())
                        ? CompletableFuture.completedFuture(List.of())
                        : round.skipAssignment()
                                ? leader.resume(round.members()).thenApply(resumed -> List.of())
                                : leader.assign(assignor, round.members());
        return shares.thenCompose(assignments -> {
            requireNotEnded();
            SyncGroupRequest request = new SyncGroupRequest(
                    coordinator.group(),
                    round.generationId(),
                    round.memberId(),
                    settings.instanceId(),
                    ConsumerProtocol.TYPE,
                    Assignors.protocolNameOf(assignor),
                    assignments);
            return coordinator.call(Apis.SYNC_GROUP, request, roundLimit, response -> {
                check(response.errorCode());
                return MemberMetadata.readAssignment(response.assignment());
            });
        });
    }

    private CompletableFuture<Void> adopt(Set<TopicPartition> partitions) {
        LOG.debug("Generation {} of group '{}' assigns {}", generation.id(), coordinator.group(), partitions);
        parts.counts().rebalances.increment();
        boolean hasReturned = settings.instanceId() != null && ownedSince == ConsumerProtocol.NO_GENERATION;
        ownedSince = generation.id();
        if (!partitions.containsAll(parts.cursors().where(cursor -> cursor.owned))) {
            wantRound("it has given partitions up");
        } else if (leader.isOutdated()) {
            wantRound("the group's topics changed");
        }
        Set<TopicPartition> wanted = partitions.stream()
                .filter(partition -> topics.contains(partition.topic()))
                .collect(Collectors.toSet());
        int term = parts.cursors().term();
        CompletableFuture<Boolean> outdated =
                hasReturned ? isForOtherTopics(partitions) : CompletableFuture.completedFuture(false);
        return outdated.thenCompose(needsRound -> {
            if (needsRound) {
                wantRound("its subscription changed");
            }
            return inPoll(() -> parts.ownership().adopt(wanted, term, parts.listener()));
        });
    }

    /** Kafka hands a static member that returns its old partitions, whichever topics it asks for now. */
    private CompletableFuture<Boolean> isForOtherTopics(Set<TopicPartition> partitions) {
        Set<String> assigned = partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
        if (assigned.equals(topics) || !topics.containsAll(assigned)) {
            return CompletableFuture.completedFuture(!assigned.equals(topics));
        }
        return leader.assignedCounts()
                .thenCombine(
                        parts.metadata().refresh(),
                        (counts, refreshed) -> topics.stream()
                                .anyMatch(
                                        topic -> parts.metadata().topic(topic) != null && !counts.containsKey(topic)));
    }

    private Generation generationOf(String memberId, int id) {
        return new Generation(memberId, id, settings.instanceId());
    }

    private void requireNotEnded() {
        if (hasEnded()) {
            throw new CancellationException();
        }
    }

    private void check(short errorCode) {
        ClientErrors.check(errorCode, null, task());
    }
}
