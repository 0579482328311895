package io.tideline.client.internal.admin;

import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeProducersRequest;
import io.tideline.protocol.message.DescribeProducersResponse.PartitionResponse;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.WriteTxnMarkersRequest;
import io.tideline.protocol.message.WriteTxnMarkersRequest.WritableTxnMarker;
import io.tideline.protocol.message.WriteTxnMarkersRequest.WritableTxnMarkerTopic;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Lists and aborts a partition's open transactions, at its leader. Each method is one attempt, on the admin's loop. */
public final class PartitionTransactions {
    private final AdminCalls calls;

    public PartitionTransactions(AdminCalls calls) {
        this.calls = calls;
    }

    /** The producers that have one open, the oldest first. */
    public CompletableFuture<List<ProducerState>> openIn(TopicPartition partition) {
        return producersIn(partition)
                .thenApply(producers -> producers.stream()
                        .filter(producer -> producer.currentTxnStartOffset() >= 0)
                        .sorted(Comparator.comparingLong(ProducerState::currentTxnStartOffset))
                        .toList());
    }

    CompletableFuture<List<ProducerState>> producersIn(TopicPartition partition) {
        return leaderOf(partition).thenCompose(leader -> producersAt(leader, partition));
    }

    /** Only if the same transaction is still open, since a marker ends whichever its producer has. */
    public CompletableFuture<Void> writeAbortMarker(
            TopicPartition partition, Predicate<ProducerState> isTheTransaction, String task) {
        return leaderOf(partition)
                .thenCompose(leader -> producersAt(leader, partition).thenCompose(producers -> {
                    ProducerState producer = producers.stream()
                            .filter(isTheTransaction)
                            .findAny()
                            .orElseThrow(() -> ClientErrors.refusal(
                                    ErrorCode.INVALID_TXN_STATE, "Cannot %s: it has ended meanwhile.".formatted(task)));
                    return AdminCalls.neverRepeated(
                            calls.ask(leader, Apis.WRITE_TXN_MARKERS, abort(partition, producer)));
                }))
                .thenAccept(response -> {
                    short error = response.markers()
                            .get(0)
                            .topics()
                            .get(0)
                            .partitions()
                            .get(0)
                            .errorCode();
                    AdminCalls.checkChange(error, null, task);
                });
    }

    private static WriteTxnMarkersRequest abort(TopicPartition partition, ProducerState producer) {
        return new WriteTxnMarkersRequest(List.of(WritableTxnMarker.builder()
                .producerId(producer.producerId())
                .producerEpoch((short) producer.producerEpoch())
                .transactionResult(false)
                .topics(ByTopic.indexes(List.of(partition), WritableTxnMarkerTopic::new))
                // A later epoch would fence the producer's real coordinator.
                .coordinatorEpoch(Math.max(0, producer.coordinatorEpoch()))
                .build()));
    }

    private CompletableFuture<Integer> leaderOf(TopicPartition partition) {
        return calls.partitions(List.of(partition))
                .thenApply(found -> ByTopic.require(found, partition).requireLeader());
    }

    private CompletableFuture<List<ProducerState>> producersAt(int leader, TopicPartition partition) {
        DescribeProducersRequest request = new DescribeProducersRequest(
                ByTopic.indexes(List.of(partition), DescribeProducersRequest.TopicRequest::new));
        return calls.ask(leader, Apis.DESCRIBE_PRODUCERS, request).thenApply(response -> {
            PartitionResponse answer = response.topics().get(0).partitions().get(0);
            ClientErrors.check(answer.errorCode(), answer.errorMessage(), "list the producers of " + partition);
            return answer.activeProducers();
        });
    }
}
