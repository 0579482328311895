package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import io.tideline.protocol.message.SyncGroupResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;

/** A consumer that does nothing unless told to. Its subscriptions and assignments are encoded by Kafka's client. */
final class TestMember {
    static final int SESSION_MILLIS = 10_000;
    static final int REBALANCE_MILLIS = 30_000;

    String id = "";
    String instanceId;
    int generation = -1;
    int version = 3;
    int sessionMillis = SESSION_MILLIS;
    String protocolType = "consumer";
    List<String> protocols = List.of("range");
    List<String> topics = List.of("orders");
    List<TopicPartition> owned = List.of();
    CompletableFuture<JoinGroupResponse> joined;

    private final CoordinatorNode node;

    TestMember(CoordinatorNode node) {
        this.node = node;
    }

    /** Takes all through a round. The first is given partition 0, and so on. */
    static void settle(CoordinatorNode node, TestMember... members) {
        Stream.of(members)
                .filter(member -> member.id.isEmpty() && member.isIdle())
                .forEach(TestMember::join);
        Stream.of(members).filter(TestMember::isIdle).forEach(TestMember::join);
        node.pass(1_000);
        List<CompletableFuture<SyncGroupResponse>> synced =
                Stream.of(members).map(member -> member.sync(members)).toList();
        assertThat(synced).allMatch(answer -> answer.isDone() && answer.join().errorCode() == 0);
    }

    static ByteBuffer assignmentOf(int partition) {
        return ConsumerProtocol.serializeAssignment(
                new ConsumerPartitionAssignor.Assignment(List.of(new TopicPartition("orders", partition))));
    }

    CompletableFuture<JoinGroupResponse> join() {
        ByteBuffer subscription =
                ConsumerProtocol.serializeSubscription(new ConsumerPartitionAssignor.Subscription(topics, null, owned));
        JoinGroupRequest request = JoinGroupRequest.builder()
                .groupId(node.groupId)
                .memberId(id)
                .groupInstanceId(instanceId)
                .sessionTimeoutMs(sessionMillis)
                .rebalanceTimeoutMs(REBALANCE_MILLIS)
                .protocolType(protocolType)
                .protocols(protocols.stream()
                        .map(name -> new JoinGroupRequestProtocol(name, subscription))
                        .toList())
                .build();
        joined = node.<JoinGroupResponse>ask((coordinator, reply) ->
                        coordinator.join(new JoinRequest(request, version, "client", "/127.0.0.1"), reply))
                .thenApply(response -> {
                    id = response.memberId();
                    generation = response.generationId();
                    return response;
                });
        return joined;
    }

    ErrorCode joinError() {
        return ErrorCode.of(join().getNow(null).errorCode());
    }

    CompletableFuture<SyncGroupResponse> sync(TestMember... assignees) {
        SyncGroupRequest request = SyncGroupRequest.builder()
                .groupId(node.groupId)
                .memberId(id)
                .groupInstanceId(instanceId)
                .generationId(generation)
                .assignments(IntStream.range(0, assignees.length)
                        .mapToObj(i -> new SyncGroupRequestAssignment(assignees[i].id, assignmentOf(i)))
                        .toList())
                .build();
        return node.ask((coordinator, reply) -> coordinator.sync(request, reply));
    }

    ErrorCode heartbeat() {
        return node.now(
                coordinator -> coordinator.heartbeat(new HeartbeatRequest(node.groupId, generation, id, instanceId)));
    }

    /** Lets time pass, with a heartbeat every second. */
    void stayFor(long millis) {
        for (long left = millis; left > 0; left -= 1_000) {
            heartbeat();
            node.pass(Math.min(left, 1_000));
        }
    }

    ErrorCode leave() {
        return node.now(coordinator -> coordinator.leave(node.groupId, new MemberIdentity(id, instanceId, null)));
    }

    ErrorCode commit(long offset) {
        return node.commit(id, generation, offset, "").getNow(null);
    }

    private boolean isIdle() {
        return joined == null || joined.isDone();
    }
}
