package io.tideline.client.internal.consumer;

import io.tideline.client.Assignor;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.network.CoordinatorClient;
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
 * Membership in the classic protocol. A rebalance revokes partitions inside a poll, sends JoinGroup and SyncGroup, and
 * takes the new assignment inside a poll. Heartbeats go on throughout, except during those two requests. Owned by the
 * loop.
 */
final class ClassicMembership extends ConsumerMembership {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicMembership.class);

    private final GroupLeader leader;

    private final Duration rebalanceTimeout;
    private Set<String> topics = Set.of();
    private MemberGeneration generation = MemberGeneration.NONE;

    /** The generation in which the partitions that it holds were assigned. */
    private int ownedSince = ConsumerProtocol.NO_GENERATION;

    private CompletableFuture<Void> joined = CompletableFuture.completedFuture(null);
    private @Nullable String rejoinReason;
    private boolean rebalancing;
    private int failures;
    private boolean heartbeatInFlight;

    ClassicMembership(ConsumerContext context, CoordinatorClient coordinator, BooleanSupplier isCurrent) {
        super(context, coordinator, isCurrent);
        this.leader = new GroupLeader(context.metadata(), coordinator);
        this.rebalanceTimeout = settings.maxPollInterval().plus(coordinator.usualLimit());
    }

    @Override
    MemberGeneration generation() {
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
            requestRejoin("its subscription changed");
        } else if (leader.isOutdated()) {
            requestRejoin("the group's topics changed");
        }
    }

    /** Also for the error of a heartbeat or a rebalance. */
    @Override
    boolean onRefused(MemberGeneration used, ErrorCode error) {
        boolean isStale = !used.equals(generation) || !joined.isDone();
        if (!isStale && error == ErrorCode.REBALANCE_IN_PROGRESS) {
            requestRejoin("the group is rebalancing");
        } else if (!isStale && error == ErrorCode.FENCED_INSTANCE_ID) {
            onInstanceFenced();
        } else if (!isStale && MemberGeneration.isFencing(error)) {
            lose(error == ErrorCode.UNKNOWN_MEMBER_ID, "the group has gone on without it");
        }
        return error == ErrorCode.REBALANCE_IN_PROGRESS || (isStale && MemberGeneration.isFencing(error));
    }

    @Override
    CompletableFuture<Void> leaveGroup(boolean keepsPlace, String reason) {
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
        requestRejoin(reason);
    }

    @Override
    void onTick() {
        if (heartbeatInFlight) {
            return;
        }
        heartbeatInFlight = true;
        MemberGeneration used = generation;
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
                    heartbeatInFlight = false;
                    ErrorCode error = failure == null ? ErrorCode.NONE : errorOf(failure);
                    if (error == ErrorCode.NONE || error == ErrorCode.REBALANCE_IN_PROGRESS) {
                        onSessionRenewed();
                    }
                    onRefused(used, error);
                });
    }

    private void requestRejoin(String reason) {
        if (rejoinReason == null) {
            rejoinReason = reason;
        }
        if (!rebalancing && !hasEnded()) {
            rebalancing = true;
            rebalance();
        }
    }

    private void rebalance() {
        Set<String> kept = settings.isCooperative() ? topics : Set.of();
        inPoll(() -> context.ownership().release(partition -> !kept.contains(partition.topic()), context.listener()))
                .thenCompose(released -> joinAndSync())
                .thenCompose(this::adopt)
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        failures = 0;
                        rejoinIfRequested();
                    } else {
                        onRebalanceFailed(ClientErrors.causeOf(failure));
                        loop.schedule(this::rejoinIfRequested, ClientLoop.pauseAfter(++failures, failure));
                    }
                });
    }

    private void rejoinIfRequested() {
        rebalancing = false;
        if (rejoinReason != null) {
            requestRejoin(rejoinReason);
        }
    }

    private void onRebalanceFailed(Throwable failure) {
        if (hasEnded()) {
            return;
        }
        ErrorCode error = errorOf(failure);
        requestRejoin("its last attempt to join failed");
        if (MemberGeneration.isFencing(error) || error == ErrorCode.REBALANCE_IN_PROGRESS) {
            onRefused(generation, error);
        } else {
            report(failure);
        }
    }

    private CompletableFuture<Set<TopicPartition>> joinAndSync() {
        requireNotEnded();
        String reason = Objects.requireNonNullElse(rejoinReason, "");
        rejoinReason = null;
        leader.resign();
        CompletableFuture<Void> done = new CompletableFuture<>();
        joined = done;
        return join(reason).thenCompose(this::sync).whenComplete((partitions, failure) -> {
            if (failure == null) {
                onSessionRenewed();
            }
            done.complete(null);
        });
    }

    private CompletableFuture<JoinGroupResponse> join(String reason) {
        requireNotEnded();
        Set<TopicPartition> owned = context.cursors().where(cursor -> cursor.owned);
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
                .call(Apis.JOIN_GROUP, request, rebalanceTimeout, response -> {
                    if (response.errorCode() != ErrorCode.MEMBER_ID_REQUIRED.code()) {
                        check(response.errorCode());
                    }
                    return response;
                })
                .thenCompose(response -> {
                    onSessionRenewed();
                    boolean onlyNamed = response.errorCode() == ErrorCode.MEMBER_ID_REQUIRED.code();
                    generation = generationOf(
                            response.memberId(), onlyNamed ? ConsumerProtocol.NO_GENERATION : response.generationId());
                    return onlyNamed ? join(reason) : CompletableFuture.completedFuture(response);
                });
    }

    private CompletableFuture<Set<TopicPartition>> sync(JoinGroupResponse join) {
        Assignor assignor = settings.assignors().stream()
                .filter(offered -> Assignors.protocolNameOf(offered).equals(join.protocolName()))
                .findAny()
                .orElseThrow();
        CompletableFuture<List<SyncGroupRequestAssignment>> shares =
                !join.leader().equals(join.memberId())
                        ? CompletableFuture.completedFuture(List.of())
                        : join.skipAssignment()
                                ? leader.resume(join.members()).thenApply(resumed -> List.of())
                                : leader.assign(assignor, join.members());
        return shares.thenCompose(assignments -> {
            requireNotEnded();
            SyncGroupRequest request = new SyncGroupRequest(
                    coordinator.group(),
                    join.generationId(),
                    join.memberId(),
                    settings.instanceId(),
                    ConsumerProtocol.TYPE,
                    Assignors.protocolNameOf(assignor),
                    assignments);
            return coordinator.call(Apis.SYNC_GROUP, request, rebalanceTimeout, response -> {
                check(response.errorCode());
                return MemberMetadata.readAssignment(response.assignment());
            });
        });
    }

    private CompletableFuture<Void> adopt(Set<TopicPartition> partitions) {
        LOG.debug("Generation {} of group '{}' assigns {}", generation.id(), coordinator.group(), partitions);
        context.counters().rebalances.increment();
        boolean hasReturned = settings.instanceId() != null && ownedSince == ConsumerProtocol.NO_GENERATION;
        ownedSince = generation.id();
        if (!partitions.containsAll(context.cursors().where(cursor -> cursor.owned))) {
            requestRejoin("it has given partitions up");
        } else if (leader.isOutdated()) {
            requestRejoin("the group's topics changed");
        }
        Set<TopicPartition> wanted = partitions.stream()
                .filter(partition -> topics.contains(partition.topic()))
                .collect(Collectors.toSet());
        int term = context.cursors().term();
        CompletableFuture<Boolean> outdated =
                hasReturned ? isForOtherTopics(partitions) : CompletableFuture.completedFuture(false);
        return outdated.thenCompose(needsRound -> {
            if (needsRound) {
                requestRejoin("its subscription changed");
            }
            return inPoll(() -> context.ownership().adopt(wanted, term, context.listener()));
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
                        context.metadata().refresh(),
                        (counts, refreshed) -> topics.stream()
                                .anyMatch(topic ->
                                        context.metadata().topic(topic) != null && !counts.containsKey(topic)));
    }

    private MemberGeneration generationOf(String memberId, int id) {
        return new MemberGeneration(memberId, id, settings.instanceId());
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
