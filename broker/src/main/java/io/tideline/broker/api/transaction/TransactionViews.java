package io.tideline.broker.api.transaction;

import com.google.re2j.Pattern;
import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.coordinator.group.assignment.RegexLimits;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.coordinator.transaction.TransactionMetadata;
import io.tideline.coordinator.transaction.TransactionPartitions;
import io.tideline.coordinator.transaction.TransactionPhase;
import io.tideline.log.shard.Shard;
import io.tideline.log.state.LogView;
import io.tideline.log.state.TransactionRange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.DescribeProducersRequest;
import io.tideline.protocol.message.DescribeProducersResponse;
import io.tideline.protocol.message.DescribeProducersResponse.PartitionResponse;
import io.tideline.protocol.message.DescribeProducersResponse.ProducerState;
import io.tideline.protocol.message.DescribeProducersResponse.TopicResponse;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.ListTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Handles ListTransactions, DescribeTransactions and DescribeProducers. */
final class TransactionViews {
    private static final int UNKNOWN = -1;

    private final MetadataCache metadata;
    private final Shard shard;
    private final TransactionCoordinators transactions;

    TransactionViews(MetadataCache metadata, Shard shard, TransactionCoordinators transactions) {
        this.metadata = metadata;
        this.shard = shard;
        this.transactions = transactions;
    }

    void list(ListTransactionsRequest request, Exchange<ListTransactionsResponse> exchange) {
        String regex = Objects.requireNonNullElse(request.transactionalIdPattern(), "");
        if (RegexLimits.objection(regex).isPresent()) {
            exchange.respond(ListTransactionsResponse.builder()
                    .errorCode(ErrorCode.INVALID_REGULAR_EXPRESSION.code())
                    .build());
            return;
        }
        Predicate<String> isNamed = regex.isEmpty() ? any -> true : Pattern.compile(regex)::matches;
        Set<String> phases = new HashSet<>(request.stateFilters());
        Set<Long> producers = new HashSet<>(request.producerIdFilters());
        long nowMillis = metadata.nowMillis();
        Predicate<TransactionMetadata> wanted = state -> (phases.isEmpty()
                        || phases.contains(state.phase().label()))
                && (producers.isEmpty() || producers.contains(state.holder().id()))
                && (request.durationFilter() < 0
                        || (state.openedMillis() >= 0 && nowMillis - state.openedMillis() > request.durationFilter()));
        ListTransactionsResponse.Builder response = ListTransactionsResponse.builder()
                .unknownStateFilters(phases.stream()
                        .filter(label -> Stream.of(TransactionPhase.values())
                                .noneMatch(phase -> phase.label().equals(label)))
                        .toList());
        // Matching can take long, so no event loop does it.
        AsyncResponses.respond(
                CompletableFuture.supplyAsync(() -> transactions.list(), shard)
                        .thenApplyAsync(listed -> listed.map(all -> response.transactionStates(all.entrySet().stream()
                                        .filter(one -> wanted.test(one.getValue()) && isNamed.test(one.getKey()))
                                        .map(one -> new ListTransactionsResponse.TransactionState(
                                                one.getKey(),
                                                one.getValue().holder().id(),
                                                one.getValue().phase().label()))
                                        .toList()))
                                .orElseGet(() -> response.errorCode(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS.code()))
                                .build()),
                exchange);
    }

    void describe(DescribeTransactionsRequest request, Exchange<DescribeTransactionsResponse> exchange) {
        shard.execute(() -> exchange.respond(new DescribeTransactionsResponse(
                0,
                request.transactionalIds().stream()
                        .distinct()
                        .map(this::describe)
                        .toList())));
    }

    void describeProducers(DescribeProducersRequest request, Exchange<DescribeProducersResponse> exchange) {
        // Duplicates are dropped, since each could return thousands of producers.
        Map<String, Set<Integer>> seen = new HashMap<>();
        shard.execute(() -> exchange.respond(new DescribeProducersResponse(
                0,
                request.topics().stream()
                        .map(topic -> new TopicResponse(
                                topic.name(),
                                topic.partitionIndexes().stream()
                                        .filter(index -> seen.computeIfAbsent(topic.name(), any -> new HashSet<>())
                                                .add(index))
                                        .map(index -> producersOf(topic.name(), index))
                                        .toList()))
                        .toList())));
    }

    private DescribeTransactionsResponse.TransactionState describe(String id) {
        DescribeTransactionsResponse.TransactionState.Builder answer =
                DescribeTransactionsResponse.TransactionState.builder().transactionalId(id);
        transactions.with(
                id,
                coordinator -> coordinator
                        .describe(id)
                        .ifPresentOrElse(
                                state -> answer.transactionState(state.phase().label())
                                        .transactionTimeoutMs(state.timeoutMillis())
                                        .transactionStartTimeMs(state.openedMillis())
                                        .producerId(state.holder().id())
                                        .producerEpoch(state.holder().epoch())
                                        .topics(topicsOf(state.scope())),
                                () -> answer.errorCode(ErrorCode.TRANSACTIONAL_ID_NOT_FOUND.code())),
                error -> answer.errorCode(error.code()));
        return answer.build();
    }

    private List<DescribeTransactionsResponse.TopicData> topicsOf(TransactionPartitions scope) {
        Map<String, List<Integer>> byName = new TreeMap<>();
        scope.partitions()
                .forEach(id -> metadata.image()
                        .topic(id.topicId())
                        .ifPresent(topic -> byName.computeIfAbsent(topic.name(), any -> new ArrayList<>())
                                .add(id.index())));
        return byName.entrySet().stream()
                .map(topic -> new DescribeTransactionsResponse.TopicData(topic.getKey(), topic.getValue()))
                .toList();
    }

    private PartitionResponse producersOf(String topic, int index) {
        PartitionId id = metadata.image()
                .topic(topic)
                .map(found -> new PartitionId(found.id(), index))
                .filter(found -> metadata.image().partition(found).isPresent())
                .orElse(null);
        LogView log = id == null ? null : shard.log(id).orElse(null);
        if (log == null) {
            ErrorCode error = id == null ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION : ErrorCode.NOT_LEADER_OR_FOLLOWER;
            return new PartitionResponse(index, error.code(), null, List.of());
        }
        return new PartitionResponse(
                index,
                ErrorCode.NONE.code(),
                null,
                log.activeProducers().stream()
                        .map(producer -> new ProducerState(
                                producer.id(),
                                producer.epoch(),
                                producer.lastSequence(),
                                producer.lastTimestamp(),
                                UNKNOWN,
                                log.openTransaction(producer.id())
                                        .map(TransactionRange::firstOffset)
                                        .orElse((long) UNKNOWN)))
                        .toList());
    }
}
