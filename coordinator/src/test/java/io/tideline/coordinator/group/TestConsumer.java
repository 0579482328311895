package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.consumer.ConsumerHeartbeatRequest;
import io.tideline.coordinator.group.consumer.MemberAssignment;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest.TopicPartitions;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.wire.Message;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A member of the consumer protocol that acts as Kafka's does: it says only what has changed, and all after a failure. */
final class TestConsumer {
    static final int REBALANCE_MILLIS = 4_000;

    final String id;
    List<String> topics = List.of("orders");
    String regex = "";
    String instanceId;
    String assignor;
    int epoch;
    int intervalMillis;

    /** What it was last told to have. */
    Set<PartitionId> told = Set.of();

    /** What it is reading. */
    Set<PartitionId> owned = Set.of();

    private final CoordinatorNode node;
    private boolean saysAll = true;
    private boolean hasNews;
    private boolean ackIsDue;

    TestConsumer(CoordinatorNode node, String id) {
        this.node = node;
        this.id = id;
    }

    /** Has them all send heartbeats and obey until nothing is left to do. */
    static void settle(TestConsumer... members) {
        for (int round = 0; round < 4; round++) {
            for (TestConsumer member : members) {
                ErrorCode error = member.beat();
                // A new coordinator may ask a member to repeat itself.
                assertThat(error == ErrorCode.COORDINATOR_NOT_AVAILABLE ? member.beat() : error)
                        .isEqualTo(ErrorCode.NONE);
                member.obey();
            }
        }
    }

    ConsumerGroupHeartbeatRequest.Builder request() {
        ConsumerGroupHeartbeatRequest.Builder request = ConsumerGroupHeartbeatRequest.builder()
                .groupId(node.groupId)
                .memberId(id)
                .instanceId(instanceId)
                .memberEpoch(epoch);
        if (saysAll) {
            request.rebalanceTimeoutMs(REBALANCE_MILLIS)
                    .subscribedTopicNames(topics)
                    .subscribedTopicRegex(regex)
                    .serverAssignor(assignor);
        }
        return saysAll || ackIsDue
                ? request.topicPartitions(MemberAssignment.byTopic(owned, TopicPartitions::new))
                : request;
    }

    /** Nothing is synced until the node settles. */
    CompletableFuture<ConsumerGroupHeartbeatResponse> send(ConsumerGroupHeartbeatRequest.Builder request) {
        ConsumerHeartbeatRequest heartbeat =
                new ConsumerHeartbeatRequest(request.build(), 1, "client", "/127.0.0.1", "User:" + id);
        CompletableFuture<ConsumerGroupHeartbeatResponse> answer = new CompletableFuture<>();
        saysAll = true;
        ackIsDue = false;
        heartbeat
                .refusal()
                .ifPresentOrElse(
                        answer::complete,
                        () -> node.groups.with(
                                node.groupId,
                                coordinator -> coordinator.heartbeat(
                                        heartbeat,
                                        response -> assertThat(answer.complete(response))
                                                .as("the only answer")
                                                .isTrue()),
                                error -> answer.complete(GroupErrorResponses.toHeartbeat(error, null))));
        return answer;
    }

    /** The answer is not acted on, as if it had been lost. */
    ConsumerGroupHeartbeatResponse ask(ConsumerGroupHeartbeatRequest.Builder request) {
        CompletableFuture<ConsumerGroupHeartbeatResponse> answer = send(request);
        node.settle();
        assertThat(answer).isDone();
        return answer.join();
    }

    ErrorCode beat() {
        return receive(ask(request()));
    }

    ErrorCode receive(ConsumerGroupHeartbeatResponse response) {
        if (response.errorCode() == ErrorCode.NONE.code()) {
            saysAll = false;
            epoch = response.memberEpoch();
            intervalMillis = response.heartbeatIntervalMs();
            if (response.assignment() != null) {
                Set<PartitionId> next = new HashSet<>();
                response.assignment()
                        .topicPartitions()
                        .forEach(topic ->
                                topic.partitions().forEach(index -> next.add(new PartitionId(topic.topicId(), index))));
                hasNews |= !next.equals(told);
                told = next;
            }
        }
        return ErrorCode.of(response.errorCode());
    }

    void obey() {
        owned = told;
        ackIsDue |= hasNews;
        hasNews = false;
    }

    void subscribe(String regex, String... topics) {
        this.regex = regex;
        this.topics = List.of(topics);
        saysAll = true;
    }

    ErrorCode leave() {
        owned = Set.of();
        return ErrorCode.of(
                ask(request().memberEpoch(instanceId == null ? -1 : -2)).errorCode());
    }

    ErrorCode commit(int inEpoch, long offset) {
        return commit(inEpoch, 0, offset);
    }

    ErrorCode commit(int inEpoch, int partition, long offset) {
        return commit(inEpoch, partition, offset, null);
    }

    ErrorCode commitInTransaction(int inEpoch, int partition) {
        return commit(inEpoch, partition, 1, new TransactionalWriter(7, (short) 0));
    }

    private ErrorCode commit(int inEpoch, int partition, long offset, TransactionalWriter writer) {
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(node.groupId)
                .memberId(id)
                .generationIdOrMemberEpoch(inEpoch)
                .topics(List.of(new OffsetCommitRequestTopic(
                        "orders",
                        Message.NO_UUID,
                        List.of(new OffsetCommitRequestPartition(partition, offset, -1, "")))))
                .build();
        CompletableFuture<OffsetCommitResponse> response = writer == null
                ? node.ask((coordinator, reply) -> coordinator.commit(request, reply))
                : node.ask((coordinator, reply) -> coordinator.commit(request, writer, reply));
        return ErrorCode.of(response.join().topics().get(0).partitions().get(0).errorCode());
    }

    /** As "orders-0", in order. */
    List<String> partitions() {
        return told.stream()
                .map(partition ->
                        node.image().topic(partition.topicId()).orElseThrow().name() + "-" + partition.index())
                .sorted()
                .toList();
    }
}
