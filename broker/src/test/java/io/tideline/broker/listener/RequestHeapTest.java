package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.apiVersions;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchRequest.FetchTopic;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.ProduceRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests whose copies do not all fit in their share of the heap. */
class RequestHeapTest {
    private static final int HEAP_BYTES = 1 << 20;

    /** Two fit. */
    private static final int LARGE_BYTES = 90_000;

    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final List<Exchange<JoinGroupResponse>> joins = new ArrayList<>();
    private final List<EmbeddedClient> clients = new ArrayList<>();
    private final EmbeddedClient first;

    RequestHeapTest() {
        node.apis.serve(Apis.JOIN_GROUP, (request, exchange) -> joins.add(exchange));
        first = new EmbeddedClient(node, ListenerFixture.limits(100 << 20, 64 << 20, 100, HEAP_BYTES));
    }

    @AfterEach
    void allMemoryIsGivenBack() {
        clients.forEach(EmbeddedClient::close);
        first.close();
        joins.forEach(RequestHeapTest::answer);
        node.fetches.forEach(fetch -> fetch.respond(node.fetched(0)));
        assertThat(first.listenerContext.connectionQuotas().heldBytes()).isZero();
        assertThat(gauge("request.heap")).isZero();
        assertThat(gauge("request.waiting")).isZero();
    }

    @Test
    void requestsThatDoNotFitWaitTheirTurnAndNobodyIsClosed() {
        IntStream.range(0, 5).forEach(any -> send(join(LARGE_BYTES)));
        letPass(Duration.ofMinutes(11));
        assertThat(joins).hasSize(2);
        assertThat(gauge("request.waiting")).isEqualTo(3);
        assertThat(gauge("request.heap")).isBetween(8.0 * LARGE_BYTES, gauge("request.heap.limit"));

        for (int id = 0; id < 5; id++) {
            answer(joins.get(id));
            letPass(Duration.ZERO);
            assertThat(clients.get(id).answeredIds()).containsExactly(1);
        }

        assertThat(node.log).isEmpty();
    }

    @Test
    void smallRequestsAndProducesDoNotWaitBehindLargeOnes() {
        IntStream.range(0, 5).forEach(any -> send(join(LARGE_BYTES)));

        assertThat(send(apiVersions(7)).answeredIds()).containsExactly(7);
        send(produce(1, ACKS_ALL, new byte[2 * HEAP_BYTES]));

        node.produces.get(0).acknowledge();
    }

    @Test
    void requestThatCanNeverFitIsRefused() {
        assertThat(send(join(HEAP_BYTES / 4)).isConnected()).isFalse();
        assertThat(send(fetchOf(HEAP_BYTES / 200)).isConnected()).isFalse();

        assertThat(node.closed("bad_frame")).isEqualTo(2);
    }

    @Test
    void applicationThatFillsTheHeapLeavesRoomForAnother() {
        IntStream.range(0, 40).forEach(any -> send(join(LARGE_BYTES / 10)));
        int started = joins.size();
        EmbeddedClient other = new EmbeddedClient(first, "192.0.2.2");
        clients.add(other);

        other.send(join(LARGE_BYTES / 10));

        assertThat(gauge("request.waiting")).isEqualTo(40 - started).isPositive();
        assertThat(joins).hasSize(started + 1);
    }

    @Test
    void everyRequestCountsForWhatItNamesAndAWideProduceUntilItsAnswer() {
        send(Frames.of(
                Apis.JOIN_GROUP,
                7,
                1,
                "tester",
                JoinGroupRequest.builder()
                        .protocols(Collections.nCopies(
                                1_000, new JoinGroupRequest.JoinGroupRequestProtocol("", ByteBuffer.allocate(0))))
                        .build()));
        double ofJoin = gauge("request.heap");
        send(Frames.of(
                Apis.PRODUCE,
                12,
                1,
                "tester",
                ProduceRequest.builder()
                        .acks((short) 1)
                        .topicData(Collections.nCopies(
                                2_000, ProduceRequest.TopicProduceData.builder().build()))
                        .build()));
        node.produces.get(0).exchange().doneWithRequest();

        assertThat(ofJoin).isGreaterThan(200_000);
        assertThat(gauge("request.heap") - ofJoin).isEqualTo(400_000);
        node.produces.get(0).acknowledge();
    }

    @Test
    void joinThatTheCoordinatorHasTakenOverHoldsNothing() {
        IntStream.range(0, 3).forEach(any -> send(join(LARGE_BYTES)));
        assertThat(joins).hasSize(2);

        joins.get(0).doneWithRequest();
        letPass(Duration.ZERO);

        assertThat(joins).hasSize(3);
    }

    @Test
    void longPollsAreAnsweredEarlyOnlyOnceAnotherRequestNeedsTheirHeap() {
        send(fetchOf(1_700));
        send(fetchOf(1_700));
        node.fetches.forEach(poll -> poll.onInterrupt(() -> poll.respond(node.fetched(0))));
        letPass(Duration.ofSeconds(5));
        assertThat(clients).allMatch(client -> client.responses().isEmpty());

        send(fetchOf(1_700));
        assertThat(node.fetches).hasSize(2);
        letPass(Duration.ofMillis(100));

        assertThat(node.fetches).hasSize(3);
        assertThat(clients.get(0).answeredIds()).containsExactly(1);
        assertThat(clients).allMatch(EmbeddedClient::isConnected);
    }

    @Test
    void requestBehindALongPollTakesNoHeapUntilItsTurn() {
        IntStream.range(0, 3).forEach(any -> send(fetch(1), join(LARGE_BYTES)));

        send(join(LARGE_BYTES));

        assertThat(joins).hasSize(1);
    }

    @Test
    void hangingUpFreesAPlaceInTheQueueButNotWhatAHandlerStillHolds() {
        IntStream.range(0, 4).forEach(any -> send(join(LARGE_BYTES)));

        clients.get(0).close();
        clients.get(2).close();
        letPass(Duration.ofSeconds(1));
        assertThat(joins).hasSize(2);

        answer(joins.get(0));
        letPass(Duration.ZERO);
        answer(joins.get(2));
        assertThat(clients.get(3).answeredIds()).containsExactly(1);
    }

    private EmbeddedClient send(byte[]... frames) {
        EmbeddedClient client = new EmbeddedClient(first);
        clients.add(client);
        client.send(frames);
        return client;
    }

    private void letPass(Duration time) {
        first.letPass(time);
        clients.forEach(EmbeddedClient::settle);
    }

    private double gauge(String name) {
        return node.registry.get("tideline.listener." + name).gauge().value();
    }

    private static void answer(Exchange<JoinGroupResponse> join) {
        join.respond(JoinGroupResponse.builder().build());
    }

    private static byte[] join(int bytes) {
        JoinGroupRequest request = JoinGroupRequest.builder()
                .protocols(List.of(new JoinGroupRequest.JoinGroupRequestProtocol("range", ByteBuffer.allocate(bytes))))
                .build();
        return Frames.of(Apis.JOIN_GROUP, 7, 1, "tester", request);
    }

    /** Its frame is small for what it takes on the heap. */
    private static byte[] fetchOf(int topics) {
        FetchRequest request = FetchRequest.builder()
                .topics(Collections.nCopies(topics, FetchTopic.builder().build()))
                .build();
        return Frames.of(Apis.FETCH, 12, 1, "tester", request);
    }
}
