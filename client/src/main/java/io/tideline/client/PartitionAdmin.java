package io.tideline.client;

import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.client.internal.admin.PartitionPlacement;
import io.tideline.client.internal.consumer.ListOffsetsClient;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DeleteRecordsRequest;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import io.tideline.protocol.message.DeleteRecordsResponse;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import io.tideline.protocol.message.DescribeLogDirsRequest;
import io.tideline.protocol.message.DescribeLogDirsRequest.DescribableLogDirTopic;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsPartition;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsTopic;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersRequest.TopicPartitions;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.ElectLeadersResponse.PartitionResult;
import io.tideline.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import io.tideline.protocol.message.ListPartitionReassignmentsRequest;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Offsets, sizes, elections and moves. Calls that ask leaders wait for a partition that has none, until the timeout. */
public final class PartitionAdmin {
    /**
     * A move under way.
     *
     * @param topicPartition what is moving
     * @param replicas all that it has meanwhile
     * @param adding those that are catching up
     * @param removing those that go once they have
     */
    public record Move(
            TopicPartition topicPartition, List<Integer> replicas, List<Integer> adding, List<Integer> removing) {}

    /**
     * What came of an election. A partition that needed none is in neither.
     *
     * @param elected those that have a new leader
     * @param failed the others, each with its reason
     */
    public record Election(Set<TopicPartition> elected, Map<TopicPartition, String> failed) {}

    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;

    private final AdminCalls calls;

    PartitionAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** The offset of each one's oldest record. */
    public CompletableFuture<Map<TopicPartition, Long>> startOffsets(Collection<TopicPartition> partitions) {
        return offsets(partitions, ListOffsetsClient.EARLIEST, Isolation.UNCOMMITTED);
    }

    /** One past each one's newest record that is on every in-sync replica. */
    public CompletableFuture<Map<TopicPartition, Long>> endOffsets(Collection<TopicPartition> partitions) {
        return endOffsets(partitions, Isolation.UNCOMMITTED);
    }

    /** How far a consumer may read each one, which for committed records is to the first open transaction. */
    public CompletableFuture<Map<TopicPartition, Long>> endOffsets(
            Collection<TopicPartition> partitions, Isolation isolation) {
        return offsets(partitions, ListOffsetsClient.LATEST, isolation);
    }

    /** Of each one's first record with this timestamp or a later one, or its end if there is none. */
    public CompletableFuture<Map<TopicPartition, Long>> offsetsAt(Collection<TopicPartition> partitions, Instant time) {
        return offsets(partitions, ArgumentChecks.epochMillis(time), Isolation.UNCOMMITTED);
    }

    /** The bytes that each one's leader stores. */
    public CompletableFuture<Map<TopicPartition, Long>> sizes(Collection<TopicPartition> partitions) {
        return fromLeaders(
                "find the sizes of partitions",
                partitions,
                (leader, led) -> sizesAt(
                                leader,
                                led.stream()
                                        .map(PartitionPlacement::topicPartition)
                                        .toList())
                        .thenApply(stored ->
                                partition -> ByTopic.require(stored, partition).partitionSize()));
    }

    /** The bytes that each live node stores of one partition, by node id. During a move, that shows how far it is. */
    public CompletableFuture<Map<Integer, Long>> replicaSizes(TopicPartition partition) {
        return calls.run(
                "find the sizes of " + partition,
                () -> calls.partitions(List.of(partition))
                        .thenCombine(
                                calls.cluster(),
                                (found, cluster) -> cluster.response().brokers().stream()
                                        .map(node -> node.nodeId())
                                        .filter(ByTopic.require(found, partition)
                                                .replicas()::contains)
                                        .toList())
                        .thenCompose(holders -> {
                            Map<Integer, Long> sizes = new TreeMap<>();
                            return ClientLoop.all(holders.stream()
                                            .map(node -> sizesAt(node, List.of(partition))
                                                    .thenAccept(stored -> stored.values()
                                                            .forEach(copy -> sizes.put(node, copy.partitionSize()))))
                                            .toList())
                                    .thenApply(done -> Collections.unmodifiableMap(sizes));
                        }));
    }

    /** Deletes, for good, each one's records below an offset. Completes with the new start offsets. */
    public CompletableFuture<Map<TopicPartition, Long>> deleteRecords(Map<TopicPartition, Long> before) {
        Map<TopicPartition, Long> offsets = Map.copyOf(before);
        offsets.values().forEach(ArgumentChecks::offset);
        return fromLeaders("delete records", offsets.keySet(), (leader, led) -> {
            DeleteRecordsRequest request = new DeleteRecordsRequest(
                    ByTopic.group(
                            led,
                            PartitionPlacement::topicPartition,
                            one -> new DeleteRecordsPartition(
                                    one.topicPartition().partition(), ByTopic.require(offsets, one.topicPartition())),
                            DeleteRecordsTopic::new),
                    calls.nodesTimeoutMillis());
            return calls.ask(leader, Apis.DELETE_RECORDS, request).thenApply((DeleteRecordsResponse response) -> {
                Map<TopicPartition, DeleteRecordsPartitionResult> results = ByTopic.flatten(
                        response.topics(),
                        DeleteRecordsTopicResult::name,
                        DeleteRecordsTopicResult::partitions,
                        DeleteRecordsPartitionResult::partitionIndex);
                return partition -> {
                    DeleteRecordsPartitionResult result = ByTopic.require(results, partition);
                    ClientErrors.check(
                            result.errorCode(),
                            result.errorCode() == ErrorCode.POLICY_VIOLATION.code()
                                    ? "Cannot delete records of %s: the topic's cleanup.policy does not include delete."
                                            .formatted(partition)
                                    : null,
                            "delete records of " + partition);
                    return result.lowWatermark();
                };
            });
        });
    }

    /** Gives every partition back to its preferred leader, where that is in sync. */
    public CompletableFuture<Election> electPreferredLeaders() {
        return calls.run("elect leaders", () -> elect(PREFERRED, null));
    }

    /** The same for some partitions. */
    public CompletableFuture<Election> electPreferredLeaders(Collection<TopicPartition> partitions) {
        return electAmong(PREFERRED, List.copyOf(partitions));
    }

    /** Lets a replica that is not in sync lead those that have no leader. <b>Acknowledged records can be lost.</b> */
    public CompletableFuture<Election> electUncleanLeaders(Collection<TopicPartition> partitions) {
        return electAmong(UNCLEAN, List.copyOf(partitions));
    }

    /** Begins to move a partition to these nodes, of which the first is to lead. {@link #moves()} shows it until it ends. */
    public CompletableFuture<Void> move(TopicPartition partition, List<Integer> replicas) {
        return reassign(partition, List.copyOf(replicas), "move " + partition);
    }

    /** Returns a partition that is moving to the replicas that it had. */
    public CompletableFuture<Void> cancelMove(TopicPartition partition) {
        return reassign(partition, null, "cancel the move of " + partition);
    }

    /** The moves under way, in order of partition. */
    public CompletableFuture<List<Move>> moves() {
        String task = "list the moves";
        return calls.run(
                task,
                () -> calls.askController(
                                Apis.LIST_PARTITION_REASSIGNMENTS,
                                new ListPartitionReassignmentsRequest(calls.nodesTimeoutMillis(), null))
                        .thenApply((ListPartitionReassignmentsResponse response) -> {
                            ClientErrors.check(response.errorCode(), response.errorMessage(), task);
                            return ByTopic.flatten(
                                            response.topics(),
                                            OngoingTopicReassignment::name,
                                            OngoingTopicReassignment::partitions,
                                            OngoingPartitionReassignment::partitionIndex)
                                    .entrySet()
                                    .stream()
                                    .map(move -> new Move(
                                            move.getKey(),
                                            move.getValue().replicas(),
                                            move.getValue().addingReplicas(),
                                            move.getValue().removingReplicas()))
                                    .sorted(Comparator.comparing(Move::topicPartition))
                                    .toList();
                        }));
    }

    private CompletableFuture<Map<TopicPartition, Long>> offsets(
            Collection<TopicPartition> partitions, long timestamp, Isolation isolation) {
        return fromLeaders(
                "look up offsets",
                partitions,
                (leader, led) -> ListOffsetsClient.find(
                                calls.connectionTo(leader),
                                led.stream()
                                        .map(one -> new ListOffsetsClient.Query(
                                                one.topicPartition(), one.leaderEpoch(), timestamp))
                                        .toList(),
                                isolation,
                                calls.timeoutsFor(leader))
                        .thenApply(found ->
                                partition -> ByTopic.require(found, partition).orThrow()));
    }

    /** {@code ask} is given a leader and what it leads, and finds a number for each. */
    private CompletableFuture<Map<TopicPartition, Long>> fromLeaders(
            String task,
            Collection<TopicPartition> partitions,
            BiFunction<Integer, List<PartitionPlacement>, CompletableFuture<ToLongFunction<TopicPartition>>> ask) {
        List<TopicPartition> wanted = List.copyOf(partitions);
        return calls.run(
                task,
                () -> calls.partitions(wanted).thenCompose(found -> {
                    Map<TopicPartition, Long> numbers = new TreeMap<>();
                    List<CompletableFuture<Void>> answers = new ArrayList<>();
                    found.values().stream()
                            .collect(Collectors.groupingBy(PartitionPlacement::requireLeader))
                            .forEach((leader, led) -> answers.add(ask.apply(leader, led)
                                    .thenAccept(answer -> led.forEach(one -> numbers.put(
                                            one.topicPartition(), answer.applyAsLong(one.topicPartition()))))));
                    return ClientLoop.all(answers).thenApply(done -> Collections.unmodifiableMap(numbers));
                }));
    }

    private CompletableFuture<Map<TopicPartition, DescribeLogDirsPartition>> sizesAt(
            int node, List<TopicPartition> partitions) {
        return calls.ask(
                        node,
                        Apis.DESCRIBE_LOG_DIRS,
                        new DescribeLogDirsRequest(ByTopic.indexes(partitions, DescribableLogDirTopic::new)))
                .thenApply(response -> {
                    ClientErrors.check(response.errorCode(), null, "find the sizes of partitions");
                    return ByTopic.flatten(
                            response.results().stream()
                                    .flatMap(folder -> folder.topics().stream())
                                    .toList(),
                            DescribeLogDirsTopic::name,
                            topic -> topic.partitions().stream()
                                    .filter(copy -> !copy.isFutureKey())
                                    .toList(),
                            DescribeLogDirsPartition::partitionIndex);
                });
    }

    private CompletableFuture<Election> electAmong(byte type, List<TopicPartition> partitions) {
        return calls.run(
                "elect leaders", () -> calls.partitions(partitions).thenCompose(exist -> elect(type, partitions)));
    }

    private CompletableFuture<Election> elect(byte type, @Nullable List<TopicPartition> partitions) {
        ElectLeadersRequest request = new ElectLeadersRequest(
                type,
                partitions == null ? null : ByTopic.indexes(partitions, TopicPartitions::new),
                calls.nodesTimeoutMillis());
        return calls.change(Apis.ELECT_LEADERS, request).thenApply((ElectLeadersResponse response) -> {
            AdminCalls.checkChange(response.errorCode(), null, "elect leaders");
            Set<TopicPartition> elected = new TreeSet<>();
            Map<TopicPartition, String> failed = new TreeMap<>();
            ByTopic.flatten(
                            response.replicaElectionResults(),
                            ReplicaElectionResult::topic,
                            ReplicaElectionResult::partitionResult,
                            PartitionResult::partitionId)
                    .forEach((partition, result) -> {
                        if (result.errorCode() == ErrorCode.NONE.code()) {
                            elected.add(partition);
                        } else if (result.errorCode() != ErrorCode.ELECTION_NOT_NEEDED.code()) {
                            failed.put(
                                    partition,
                                    String.valueOf(ClientErrors.refusalOf(
                                                    result.errorCode(),
                                                    result.errorMessage(),
                                                    "elect a leader of " + partition)
                                            .getMessage()));
                        }
                    });
            return new Election(Collections.unmodifiableSet(elected), Collections.unmodifiableMap(failed));
        });
    }

    private CompletableFuture<Void> reassign(TopicPartition partition, @Nullable List<Integer> replicas, String task) {
        AlterPartitionReassignmentsRequest request = new AlterPartitionReassignmentsRequest(
                calls.nodesTimeoutMillis(),
                true,
                List.of(new ReassignableTopic(
                        partition.topic(), List.of(new ReassignablePartition(partition.partition(), replicas)))));
        return calls.run(
                task,
                () -> calls.partitions(List.of(partition))
                        .thenCompose(exists -> calls.change(Apis.ALTER_PARTITION_REASSIGNMENTS, request))
                        .thenAccept(response -> {
                            AdminCalls.checkChange(response.errorCode(), response.errorMessage(), task);
                            response.responses()
                                    .forEach(topic -> topic.partitions()
                                            .forEach(result -> AdminCalls.checkChange(
                                                    result.errorCode(), result.errorMessage(), task)));
                        }));
    }
}
