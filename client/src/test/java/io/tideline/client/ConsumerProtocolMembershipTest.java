package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.internal.consumer.ConsumerSettings;
import io.tideline.client.internal.consumer.PollingConsumer;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import io.tideline.protocol.message.OffsetFetchResponse;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Against a scripted coordinator, for the orders of events that a real one does not give on demand. */
class ConsumerProtocolMembershipTest extends OnFakeNodes implements RebalanceListener {
    private static final Duration LONG_SESSION = Duration.ofHours(1);

    private final List<String> events = new CopyOnWriteArrayList<>();
    private volatile Function<ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse> script =
            any -> assign(1, true);
    private Consumer<String, String> consumer;

    @BeforeEach
    void coordinate() {
        coordinateGroupsOn(first);
        first.on(
                Apis.CONSUMER_GROUP_HEARTBEAT,
                request -> request.memberEpoch() < 0 ? refuse(ErrorCode.NONE) : script.apply(request));
        first.on(
                Apis.OFFSET_FETCH,
                any -> OffsetFetchResponse.builder()
                        .groups(List.of(OffsetFetchResponseGroup.builder()
                                .topics(List.of(new OffsetFetchResponseTopics(
                                        "t",
                                        Message.NO_UUID,
                                        List.of(OffsetFetchResponsePartitions.builder()
                                                .committedOffset(0)
                                                .build()))))
                                .build()))
                        .build());
    }

    @Test
    void partitionIsListedUntilAPollHasGivenItUp() {
        join(null, LONG_SESSION);
        awaitEvents("assigned");

        script = any -> assign(1, false);
        awaitHeartbeats(3);
        assertThat(lastHeartbeat().topicPartitions()).hasSize(1);

        awaitEvents("assigned", "revoked");
        eventually().until(() -> lastHeartbeat().topicPartitions().isEmpty());
    }

    @Test
    void heartbeatSaysEverythingOnlyAtFirstAndAfterAFailure() {
        script = any -> heartbeats().size() == 3 ? refuse(ErrorCode.NOT_COORDINATOR) : assign(1, true);
        join(null, LONG_SESSION);

        pollUntil(() -> heartbeats().size() >= 5);

        assertThat(heartbeats().subList(0, 5))
                .map(sent -> sent.subscribedTopicNames() != null && sent.rebalanceTimeoutMs() > 0)
                .containsExactly(true, false, false, true, false);
        assertThat(events).doesNotContain("lost");
    }

    @ParameterizedTest
    @EnumSource(names = {"FENCED_MEMBER_EPOCH", "UNKNOWN_MEMBER_ID", "GROUP_ID_NOT_FOUND"})
    void fencedMemberJoinsAgainOnlyAfterItsListenerHasHeard(ErrorCode error) {
        join(null, LONG_SESSION);
        awaitEvents("assigned");

        script = request -> {
            if (request.memberEpoch() == 0) {
                events.add("joined with " + request.topicPartitions());
            }
            return request.memberEpoch() == 1 ? refuse(error) : assign(5, true);
        };
        eventually().until(() -> consumer.assignment().isEmpty());

        awaitEvents("assigned", "lost", "joined with []", "assigned");
    }

    @Test
    void commitWithAnEpochThatHasJustPassedIsRepeatedWithTheNewOne() {
        join(null, LONG_SESSION);
        awaitEvents("assigned");
        first.on(Apis.OFFSET_COMMIT, request -> {
            script = any -> assign(2, true);
            ErrorCode error = request.generationIdOrMemberEpoch() == 2 ? ErrorCode.NONE : ErrorCode.STALE_MEMBER_EPOCH;
            return new OffsetCommitResponse(
                    0,
                    List.of(new OffsetCommitResponseTopic(
                            "t", Message.NO_UUID, List.of(new OffsetCommitResponsePartition(0, error.code())))));
        });

        assertThat(consumer.commit(Map.of(FakeNode.PARTITION, 7L))).succeedsWithin(LIMIT);

        assertThat(first.requests(OffsetCommitRequest.class))
                .map(OffsetCommitRequest::generationIdOrMemberEpoch)
                .startsWith(1)
                .endsWith(2);
        assertThat(consumer.assignment()).containsExactly(FakeNode.PARTITION);
    }

    @Test
    void memberThatHearsNothingForASessionGivesItsPartitionsUp() {
        join(null, Duration.ofMillis(500));
        pollUntil(() -> events.contains("assigned"));

        script = any -> refuse(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        pollUntil(() -> events.contains("lost") && lastHeartbeat().memberEpoch() == 0);
        assertThat(consumer.assignment()).isEmpty();
    }

    @Test
    void instanceIdThatStaysTakenIsReportedAndStillWaitedFor() {
        script = any -> refuse(ErrorCode.UNRELEASED_INSTANCE_ID);
        join("a", Duration.ofMillis(100));

        assertThatThrownBy(() -> consumer.poll(LIMIT))
                .hasMessageStartingWith("Another member of group 'g' has instance id 'a'.");

        script = any -> assign(1, true);
        eventually()
                .ignoreException(RefusedException.class)
                .until(() -> consumer.poll(Duration.ZERO).isEmpty() && events.contains("assigned"));
    }

    @Test
    void memberWhoseInstanceIdIsTakenOverNeverStartsOnWhatItWasAssigned() {
        joinWithNothing("a");
        script = request -> request.memberEpoch() == 1 ? assign(2, true) : refuse(ErrorCode.FENCED_INSTANCE_ID);
        eventually().until(() -> lastHeartbeat().memberEpoch() == 2);
        // It is answered behind the refusal, on the same connection.
        assertThat(consumer.committed()).succeedsWithin(LIMIT);

        for (int poll = 0; poll < 3; poll++) {
            assertThatThrownBy(() -> consumer.poll(LIMIT)).hasMessageContaining("taken over instance id 'a'");
            // A round trip, so that the loop has acted on the poll.
            assertThat(consumer.committed()).succeedsWithin(LIMIT);
        }

        assertThat(consumer.assignment()).isEmpty();
        assertThat(events).doesNotContain("assigned");
    }

    @Test
    void pollTakesTheLatestTargetAndNotOneThatHasBeenReplaced() {
        joinWithNothing(null);
        script = request -> request.memberEpoch() == 1 ? assign(2, true) : assign(3, false);
        eventually().until(() -> lastHeartbeat().memberEpoch() == 3);

        pollUntil(() -> lastHeartbeat().topicPartitions().isEmpty());

        assertThat(events).isEmpty();
    }

    @Test
    void staticMemberReleasesItsOwnHoldOnItsInstanceId() {
        script = request -> heartbeats().stream().anyMatch(sent -> sent.memberEpoch() == -2)
                ? assign(1, true)
                : refuse(ErrorCode.UNRELEASED_INSTANCE_ID);
        join("a", LONG_SESSION);

        awaitEvents("assigned");
    }

    @Override
    public void onAssigned(Set<TopicPartition> partitions) {
        events.add("assigned");
    }

    @Override
    public void onRevoked(Set<TopicPartition> partitions) {
        events.add("revoked");
    }

    @Override
    public void onLost(Set<TopicPartition> partitions) {
        events.add("lost");
    }

    /** Not through the builder, which does not let the session be set. */
    private void join(String instanceId, Duration session) {
        ConsumerSettings settings = new ConsumerSettings(
                "g",
                GroupProtocol.CONSUMER,
                instanceId,
                List.of(),
                null,
                OffsetReset.EARLIEST,
                Isolation.COMMITTED,
                null,
                session,
                Duration.ofHours(1),
                500,
                1000,
                null);
        Tideline client = connect();
        consumer = client.open(() -> new PollingConsumer<>(
                client.context(), client.settings(), settings, Deserializer.string(), Deserializer.string(), this));
        consumer.subscribe("t");
    }

    /** Returns with no poll under way, and the member at epoch 1. */
    private void joinWithNothing(String instanceId) {
        script = any -> assign(1, false);
        join(instanceId, LONG_SESSION);
        pollUntil(() -> heartbeats().stream().anyMatch(sent -> sent.memberEpoch() == 1));
    }

    private void awaitEvents(String... expected) {
        pollUntil(() -> events.size() >= expected.length);
        assertThat(events).containsExactly(expected);
    }

    private void pollUntil(Callable<Boolean> condition) {
        eventually().until(() -> consumer.poll(Duration.ofMillis(1)).isEmpty() && condition.call());
    }

    private void awaitHeartbeats(int count) {
        int total = heartbeats().size() + count;
        eventually().until(() -> heartbeats().size() >= total);
    }

    private List<ConsumerGroupHeartbeatRequest> heartbeats() {
        return first.requests(ConsumerGroupHeartbeatRequest.class);
    }

    private ConsumerGroupHeartbeatRequest lastHeartbeat() {
        List<ConsumerGroupHeartbeatRequest> all = heartbeats();
        return all.get(all.size() - 1);
    }

    private static ConsumerGroupHeartbeatResponse assign(int epoch, boolean thePartition) {
        return ConsumerGroupHeartbeatResponse.builder()
                .memberEpoch(epoch)
                .heartbeatIntervalMs(10)
                .assignment(new ConsumerGroupHeartbeatResponse.Assignment(
                        thePartition
                                ? List.of(new ConsumerGroupHeartbeatResponse.TopicPartitions(
                                        FakeNode.TOPIC_ID, List.of(0)))
                                : List.of()))
                .build();
    }

    private static ConsumerGroupHeartbeatResponse refuse(ErrorCode error) {
        return ConsumerGroupHeartbeatResponse.builder().errorCode(error.code()).build();
    }
}
