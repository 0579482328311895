package io.tideline.client.internal.consumer;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Membership in the consumer protocol (KIP-848). Joining, assignments and leaving all travel in heartbeats, of which one
 * is under way at a time. Owned by the loop.
 */
final class ConsumerProtocolMembership extends ConsumerMembership {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerProtocolMembership.class);

    private static final int JOIN_EPOCH = 0;
    private static final int LEAVE_EPOCH = -1;
    private static final int STATIC_LEAVE_EPOCH = -2;

    private final String memberId = UUID.randomUUID().toString();
    private final AssignmentReconciler reconciler;
    private Set<String> topics = Set.of();
    private int epoch = JOIN_EPOCH;
    private Duration interval = Duration.ZERO;

    /**
     * What the coordinator has confirmed. Null after a failure, since the next heartbeat then has to carry every field.
     */
    private @Nullable Set<String> confirmedTopics;

    /** The heartbeat that leaves the group, which the next join must not overtake. */
    private CompletableFuture<Void> leaving = CompletableFuture.completedFuture(null);

    private @Nullable ScheduledFuture<?> timer;
    private @Nullable Long unreleasedSinceNanos;
    private boolean heartbeatInFlight;
    private boolean needsAnotherHeartbeat;
    private boolean isLosing;
    private int failures;

    ConsumerProtocolMembership(ConsumerContext context, CoordinatorClient coordinator, BooleanSupplier isCurrent) {
        super(context, coordinator, isCurrent);
        this.reconciler = new AssignmentReconciler(context, this::inPoll, this::sendHeartbeat);
    }

    @Override
    MemberGeneration generation() {
        return new MemberGeneration(
                memberId, epoch == JOIN_EPOCH ? ConsumerProtocol.NO_GENERATION : epoch, settings.instanceId());
    }

    @Override
    CompletableFuture<Void> joined() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    boolean needs(String topic) {
        return topics.contains(topic);
    }

    @Override
    void update(Set<String> subscribed) {
        boolean differs = !subscribed.equals(topics);
        topics = subscribed;
        if (!hasEnded()) {
            reconciler.update(subscribed);
        }
        if (differs) {
            sendHeartbeat();
        }
    }

    /** The epoch moves with any heartbeat, so only the next one can tell whether the member is out or only behind. */
    @Override
    boolean onRefused(MemberGeneration used, ErrorCode error) {
        if (!MemberGeneration.isFencing(error)) {
            return false;
        }
        sendHeartbeat();
        return true;
    }

    @Override
    CompletableFuture<Void> leaveGroup(boolean keepsPlace, String reason) {
        if (coordinator.hasBeenFound()) {
            ConsumerGroupHeartbeatRequest request =
                    request(keepsPlace ? STATIC_LEAVE_EPOCH : LEAVE_EPOCH).build();
            leaving = leave(() -> send(request));
        }
        return leaving;
    }

    @Override
    void lose(boolean hasLeft, String reason) {
        disown(reason);
        reconciler.forget();
        epoch = JOIN_EPOCH;
        confirmedTopics = null;
        isLosing = true;
        inPoll(() -> context.ownership().release(any -> false, context.listener()))
                .thenCompose(told -> leaving)
                .thenRun(() -> {
                    isLosing = false;
                    sendHeartbeat();
                });
    }

    /** A cluster that asks for rare heartbeats has long sessions. */
    @Override
    Duration silenceLimit() {
        return Collections.max(List.of(settings.sessionTimeout(), interval.multipliedBy(3)));
    }

    /** Sends a heartbeat now, or when the one under way has been answered. */
    private void sendHeartbeat() {
        if (hasEnded() || isLosing || (epoch == JOIN_EPOCH && topics.isEmpty())) {
            return;
        }
        needsAnotherHeartbeat = heartbeatInFlight;
        if (heartbeatInFlight) {
            return;
        }
        if (timer != null) {
            timer.cancel(false);
        }
        heartbeatInFlight = true;
        Set<String> sentTopics = topics;
        int term = context.cursors().term();
        sendUnlessEnded(heartbeat()).whenComplete((response, failure) -> {
            Duration pause = Duration.ZERO;
            // After a loss, the answer is about what the member no longer has.
            if (!hasEnded() && term == context.cursors().term()) {
                pause = failure == null ? onAnswer(response, sentTopics) : onFailed(ClientErrors.causeOf(failure));
            }
            heartbeatInFlight = false;
            timer = loop.schedule(
                    this::sendHeartbeat, needsAnotherHeartbeat && failure == null ? Duration.ZERO : pause);
        });
    }

    private ConsumerGroupHeartbeatRequest heartbeat() {
        ConsumerGroupHeartbeatRequest.Builder request = request(epoch).topicPartitions(reconciler.claimed());
        if (confirmedTopics == null) {
            request.rackId(settings.rack())
                    .rebalanceTimeoutMs((int) settings.maxPollInterval().toMillis())
                    .serverAssignor(settings.serverAssignor());
        }
        if (!topics.equals(confirmedTopics)) {
            request.subscribedTopicNames(topics.stream().sorted().toList());
        }
        return request.build();
    }

    private ConsumerGroupHeartbeatRequest.Builder request(int memberEpoch) {
        return ConsumerGroupHeartbeatRequest.builder()
                .groupId(coordinator.group())
                .memberId(memberId)
                .memberEpoch(memberEpoch)
                .instanceId(settings.instanceId());
    }

    /** A member that ends while its coordinator is first looked up sends no leave, and so must not join. */
    private CompletableFuture<ConsumerGroupHeartbeatResponse> sendUnlessEnded(ConsumerGroupHeartbeatRequest request) {
        return coordinator.hasBeenFound()
                ? send(request)
                : coordinator
                        .find()
                        .thenCompose(found -> hasEnded()
                                ? CompletableFuture.failedFuture(new CancellationException())
                                : send(request));
    }

    private CompletableFuture<ConsumerGroupHeartbeatResponse> send(ConsumerGroupHeartbeatRequest request) {
        return coordinator.call(Apis.CONSUMER_GROUP_HEARTBEAT, request, heartbeatLimit(), response -> {
            ClientErrors.check(response.errorCode(), response.errorMessage(), task());
            return response;
        });
    }

    /** Returns the time until the next heartbeat, as does {@link #onFailed}. */
    private Duration onAnswer(ConsumerGroupHeartbeatResponse response, Set<String> sentTopics) {
        onSessionRenewed();
        failures = 0;
        unreleasedSinceNanos = null;
        confirmedTopics = sentTopics;
        epoch = response.memberEpoch();
        interval = Duration.ofMillis(Math.max(1, response.heartbeatIntervalMs()));
        if (response.assignment() != null) {
            reconciler.onAssigned(response.assignment());
        }
        return interval;
    }

    private Duration onFailed(Throwable failure) {
        confirmedTopics = null;
        ErrorCode error = errorOf(failure);
        if (error == ErrorCode.FENCED_INSTANCE_ID) {
            reconciler.forget();
            onInstanceFenced();
        } else if (error == ErrorCode.UNRELEASED_INSTANCE_ID) {
            onUnreleased();
        } else if (epoch != JOIN_EPOCH
                && (error == ErrorCode.UNKNOWN_MEMBER_ID
                        || error == ErrorCode.FENCED_MEMBER_EPOCH
                        || error == ErrorCode.GROUP_ID_NOT_FOUND)) {
            lose(true, "the group has gone on without it");
        } else {
            report(failure);
        }
        return ClientLoop.pauseAfter(++failures, failure);
    }

    /** A predecessor that has crashed holds the id until its session ends. One that holds it for longer is alive. */
    private void onUnreleased() {
        // Kafka says so even if the holder is this very member. For any other holder, the release is refused.
        send(request(STATIC_LEAVE_EPOCH).build());
        String problem = "Another member of group '%s' has instance id '%s'."
                .formatted(coordinator.group(), settings.instanceId());
        if (unreleasedSinceNanos == null) {
            unreleasedSinceNanos = System.nanoTime();
            LOG.warn("{} This consumer waits until that one has closed, or its session has ended.", problem);
        } else if (System.nanoTime() - unreleasedSinceNanos
                > 2 * settings.sessionTimeout().toNanos()) {
            report(ClientErrors.refusal(
                    ErrorCode.UNRELEASED_INSTANCE_ID, problem + " Stop that one, or give each an id of its own."));
        }
    }
}
