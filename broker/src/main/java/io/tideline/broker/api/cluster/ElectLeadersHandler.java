package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.ElectLeadersResponse.PartitionResult;
import io.tideline.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Passes elections to the controller, and answers when the handovers that it has begun are over. */
final class ElectLeadersHandler implements ApiHandler<ElectLeadersRequest, ElectLeadersResponse> {
    private static final byte PREFERRED = 0;
    private static final long POLL_MILLIS = 20;

    private final Supplier<ClusterImage> images;
    private final ControlPlane control;

    ElectLeadersHandler(Supplier<ClusterImage> images, ControlPlane control) {
        this.images = images;
        this.control = control;
    }

    @Override
    public void handle(ElectLeadersRequest request, Exchange<ElectLeadersResponse> exchange) {
        Duration timeout = AsyncResponses.timeout(request.timeoutMs());
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        CompletableFuture<ElectLeadersResponse> begun = control.forward(AdminCalls.ELECT_LEADERS, request, timeout);
        AsyncResponses.respond(
                request.electionType() == PREFERRED
                        ? begun.thenComposeAsync(
                                response -> awaitHandovers(response, deadlineNanos, exchange.eventLoop()),
                                exchange.eventLoop())
                        : begun,
                exchange);
    }

    private CompletableFuture<ElectLeadersResponse> awaitHandovers(
            ElectLeadersResponse begun, long deadlineNanos, Executor loop) {
        ClusterImage image = images.get();
        boolean underWay = begun.replicaElectionResults().stream()
                .anyMatch(topic -> topic.partitionResult().stream()
                        .anyMatch(result -> elected(image, topic, result)
                                .filter(PartitionMetadata::isHandingOver)
                                .isPresent()));
        if (underWay && System.nanoTime() - deadlineNanos < 0) {
            return CompletableFuture.completedFuture(begun)
                    .thenComposeAsync(
                            same -> awaitHandovers(same, deadlineNanos, loop),
                            CompletableFuture.delayedExecutor(POLL_MILLIS, TimeUnit.MILLISECONDS, loop));
        }
        return CompletableFuture.completedFuture(new ElectLeadersResponse(
                0,
                begun.errorCode(),
                begun.replicaElectionResults().stream()
                        .map(topic -> new ReplicaElectionResult(
                                topic.topic(),
                                topic.partitionResult().stream()
                                        .map(result -> elected(image, topic, result)
                                                .filter(now -> now.leader() != now.preferred())
                                                .map(now -> new PartitionResult(
                                                        result.partitionId(),
                                                        ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE.code(),
                                                        "The handover to node %s did not finish in time. Try again."
                                                                .formatted(now.preferred())))
                                                .orElse(result))
                                        .toList()))
                        .toList()));
    }

    private static Optional<PartitionMetadata> elected(
            ClusterImage image, ReplicaElectionResult topic, PartitionResult result) {
        return image.topic(topic.topic())
                .filter(known -> result.errorCode() == ErrorCode.NONE.code())
                .flatMap(known -> image.partition(new PartitionId(known.id(), result.partitionId())));
    }
}
