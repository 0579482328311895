package io.tideline.broker.api.transaction;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.WriteTxnMarkersRequest;
import io.tideline.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import io.tideline.protocol.message.WriteTxnMarkersResponse;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerPartitionResult;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerResult;
import io.tideline.protocol.message.WriteTxnMarkersResponse.WritableTxnMarkerTopicResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets an operator abort a transaction in the partitions where it hangs. Only a coordinator commits one. */
final class WriteTxnMarkersHandler implements ApiHandler<WriteTxnMarkersRequest, WriteTxnMarkersResponse> {

    private final PartitionRouter router;
    private final Shard shard;
    private final TransactionCoordinators transactions;

    WriteTxnMarkersHandler(PartitionRouter router, Shard shard, TransactionCoordinators transactions) {
        this.router = router;
        this.shard = shard;
        this.transactions = transactions;
    }

    @Override
    public void handle(WriteTxnMarkersRequest request, Exchange<WriteTxnMarkersResponse> exchange) {
        shard.whenRoom(() -> {
            List<CompletableFuture<ErrorCode>> outcomes = new ArrayList<>();
            request.markers()
                    .forEach(marker -> marker.topics()
                            .forEach(topic -> topic.partitionIndexes()
                                    .forEach(index -> outcomes.add(write(marker, topic.name(), index)))));
            Iterator<CompletableFuture<ErrorCode>> inOrder = outcomes.iterator();
            AsyncResponses.respondWhen(
                    CompletableFuture.allOf(outcomes.toArray(CompletableFuture<?>[]::new)),
                    exchange,
                    done -> answer(request, () -> inOrder.next().join()));
        });
    }

    static WriteTxnMarkersResponse unwritten(WriteTxnMarkersRequest request, Refusal why) {
        return answer(request, why::error);
    }

    private CompletableFuture<ErrorCode> write(WritableTxnMarker marker, String topic, int index) {
        CompletableFuture<ErrorCode> outcome = new CompletableFuture<>();
        LeaderLookup lookup = router.find(topic, index, Shard.ANY_EPOCH);
        if (marker.transactionResult()) {
            outcome.complete(ErrorCode.INVALID_REQUEST);
        } else if (lookup instanceof LeaderLookup.Led led) {
            transactions.abortByHand(
                    led.partition(),
                    new ProducerIdAndEpoch(marker.producerId(), marker.producerEpoch()),
                    outcome::complete);
        } else {
            outcome.complete(((LeaderLookup.NotLed) lookup).error());
        }
        return outcome;
    }

    /** {@code errors} is asked once for each partition, in the order of the request. */
    private static WriteTxnMarkersResponse answer(WriteTxnMarkersRequest request, Supplier<ErrorCode> errors) {
        return new WriteTxnMarkersResponse(request.markers().stream()
                .map(marker -> new WritableTxnMarkerResult(
                        marker.producerId(),
                        marker.topics().stream()
                                .map(topic -> new WritableTxnMarkerTopicResult(
                                        topic.name(),
                                        topic.partitionIndexes().stream()
                                                .map(index -> new WritableTxnMarkerPartitionResult(
                                                        index, errors.get().code()))
                                                .toList()))
                                .toList()))
                .toList());
    }
}
