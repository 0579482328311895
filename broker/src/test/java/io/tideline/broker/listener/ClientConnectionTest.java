package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.ACKS_NONE;
import static io.tideline.broker.listener.Frames.apiVersions;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.listener.ListenerFixture.Produce;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.ApiVersionsResponse.ApiVersion;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClientConnectionTest {
    private static final Duration MAX_IDLE = ListenerFixture.LIMITS.maxIdle();
    private static final int MAX_PRODUCES = ListenerLimits.MAX_OVERLAPPING_PRODUCES;

    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EmbeddedClient client = new EmbeddedClient(node, ListenerFixture.LIMITS);

    @AfterEach
    void disconnect() {
        client.close();
    }

    @Test
    void apiVersionsListsWhatIsServedWithProduceFromZero() {
        client.send(apiVersions(1));

        ApiVersionsResponse response =
                Apis.API_VERSIONS.readResponse(client.responses().get(0).skipBytes(4), 3);
        assertThat(response.errorCode()).isZero();
        assertThat(response.apiKeys())
                .containsExactly(range(0, 0, 13), range(1, 4, 18), range(17, 0, 1), range(18, 0, 5), range(36, 0, 2));
    }

    @Test
    void apiVersionsFromTheFutureGetsOurRangeInVersionZeroAndMayTryAgain() {
        client.send(Frames.withApi(18, 99, apiVersions(1)), apiVersions(2));

        List<ByteBuf> responses = client.responses();
        assertThat(ByteBufUtil.hexDump(responses.get(0))).isEqualTo("00000001" + "0023" + "00000001" + "001200000005");
        assertThat(responses.get(1).readInt()).isEqualTo(2);
        assertThat(node.log).isEmpty();
    }

    @Test
    void leftoverBytesAndANullClientIdAreAccepted() {
        byte[] request =
                Frames.of(Apis.FETCH, 11, 1, null, FetchRequest.builder().build());
        client.send(Frames.withLength(request.length - 4 + 3, request), new byte[3], apiVersions(2));

        assertThat(node.fetches.get(0).clientId()).isNull();
        assertThat(node.fetches.get(0).version()).isEqualTo((short) 11);
        node.fetches.get(0).respond(node.fetched(10));
        assertThat(client.answeredIds()).containsExactly(1, 2);
    }

    @Test
    void producesOverlapAndAreAnsweredInOrderWithOneFlush() {
        client.send(produce(1, ACKS_ALL), produce(2, ACKS_NONE), produce(3, ACKS_ALL));

        node.produces.get(2).acknowledge();
        node.produces.get(1).exchange().respondNothing();
        assertThat(client.answeredIds()).isEmpty();

        node.produces.get(0).acknowledge();
        assertThat(client.answeredIds()).containsExactly(1, 3);
        assertThat(client.flushes).isOne();
    }

    @Test
    void anyOtherRequestRunsAlone() {
        client.send(produce(1, ACKS_ALL), fetch(2), produce(3, ACKS_ALL));
        assertThat(node.fetches).isEmpty();

        node.produces.get(0).acknowledge();
        assertThat(client.answeredIds()).containsExactly(1);
        assertThat(node.produces).hasSize(1);

        node.fetches.get(0).respond(node.fetched(10_000));
        client.settle();
        node.produces.get(1).acknowledge();
        assertThat(client.answeredIds()).containsExactly(2, 3);
    }

    @Test
    void overlapIsBoundedInCount() {
        List<Integer> ids = IntStream.rangeClosed(1, MAX_PRODUCES + 1).boxed().toList();
        ids.forEach(id -> client.send(produce(id, ACKS_ALL)));
        node.produces.forEach(produce -> produce.exchange().doneWithRequest());
        client.settle();
        assertThat(node.produces).hasSize(MAX_PRODUCES);

        node.produces.get(0).acknowledge();
        client.settle();
        node.produces.forEach(Produce::acknowledge);
        assertThat(client.answeredIds()).isEqualTo(ids);
    }

    @Test
    void readingStopsWhileHandlersHoldTooManyBytes() {
        for (int id = 1; id <= 4; id++) {
            client.send(produce(id, ACKS_ALL, new byte[ListenerLimits.MAX_HELD_PRODUCE_BYTES * 2 / 3]));
        }
        assertThat(node.produces).hasSize(2);
        assertThat(client.isBeingRead()).isFalse();

        node.produces.get(0).exchange().doneWithRequest();
        assertThat(client.isBeingRead()).isTrue();
        assertThat(node.produces).hasSize(3);
        node.produces.forEach(Produce::acknowledge);
        assertThat(client.answeredIds()).containsExactly(1, 2, 3);
        node.produces.get(3).acknowledge();
    }

    @Test
    void nothingIsReadOrStartedWhileTheClientTakesNoResponses() {
        client.setWritable(false);
        client.send(apiVersions(1));
        assertThat(client.isBeingRead()).isFalse();
        assertThat(client.answeredIds()).isEmpty();

        client.setWritable(true);
        assertThat(client.isBeingRead()).isTrue();
        assertThat(client.answeredIds()).containsExactly(1);
    }

    @Test
    void framesSurviveBeingCutAnywhere() {
        Random random = new Random(1);
        List<byte[]> sent = new ArrayList<>();
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (int id = 0; id < 200; id++) {
            byte[] records = new byte[random.nextInt(random.nextInt(10) == 0 ? 300_000 : 50)];
            random.nextBytes(records);
            sent.add(records);
            stream.writeBytes(produce(id, ACKS_NONE, records));
        }

        byte[] bytes = stream.toByteArray();
        List<byte[]> received = new ArrayList<>();
        for (int at = 0; at < bytes.length; ) {
            int end = Math.min(bytes.length, at + 1 + random.nextInt(random.nextInt(20) == 0 ? 30_000 : 7));
            client.send(Arrays.copyOfRange(bytes, at, end));
            at = end;
            while (received.size() < node.produces.size()) {
                Produce next = node.produces.get(received.size());
                received.add(ByteBufUtil.getBytes(next.records()));
                next.exchange().respondNothing();
                client.settle();
            }
        }
        assertThat(received).containsExactlyElementsOf(sent);
    }

    @Test
    void failedProduceWithoutAcksClosesTheConnectionAfterEarlierAnswers() {
        client.send(produce(1, ACKS_ALL), produce(2, ACKS_NONE));

        node.produces.get(1).exchange().closeConnection("not the leader of 'a\nb'");
        assertThat(client.isConnected()).isTrue();
        node.produces.get(0).acknowledge();

        assertThat(client.answeredIds()).containsExactly(1);
        assertThat(client.isConnected()).isFalse();
        assertThat(node.log)
                .singleElement()
                .asString()
                .contains("API key 0", "not the leader")
                .doesNotContain("\n");
    }

    @Test
    void disconnectCancelsALongPollQuietlyAndItsLateAnswerIsReleased() {
        AtomicInteger cancelled = new AtomicInteger();
        client.send(fetch(1), fetch(2));
        node.fetches.get(0).onInterrupt(cancelled::incrementAndGet);
        assertThat(client.isBeingRead()).isTrue();

        client.channel.pipeline().fireExceptionCaught(new IOException("Connection reset by peer"));
        client.settle();
        node.fetches.get(0).respond(node.fetched(10_000));

        assertThat(client.answeredIds()).isEmpty();
        assertThat(cancelled).hasValue(1);
        assertThat(node.fetches).hasSize(1);
        assertThat(node.log).isEmpty();
    }

    @Test
    void cancellationThatIsRegisteredAfterTheDisconnectStillRuns() {
        AtomicInteger cancelled = new AtomicInteger();
        client.send(fetch(1));
        client.close();

        node.fetches.get(0).onInterrupt(cancelled::incrementAndGet);
        client.settle();

        assertThat(cancelled).hasValue(1);
    }

    @Test
    void answeredRequestIsNotCancelledAndOnlyItsFirstAnswerCounts() {
        AtomicInteger cancelled = new AtomicInteger();
        client.send(fetch(1));
        node.fetches.get(0).onInterrupt(cancelled::incrementAndGet);
        node.fetches.get(0).respond(node.fetched(10_000));
        node.fetches.get(0).respond(node.fetched(10_000));

        assertThat(client.answeredIds()).containsExactly(1);
        client.close();
        assertThat(cancelled).hasValue(0);
    }

    @Test
    void wholeProducesWithoutAcksOutliveTheirConnection() {
        client.send(fetch(1), produce(2, ACKS_NONE), apiVersions(3), produce(4, ACKS_NONE));
        client.send(Arrays.copyOf(produce(5, ACKS_NONE), 20));
        node.fetches.get(0).onInterrupt(() -> {});

        client.close();

        assertThat(node.produces)
                .extracting(produce -> (int) produce.records().getByte(0))
                .containsExactly(2, 4);
        node.produces.forEach(produce -> produce.exchange().respondNothing());
        assertThat(node.log).isEmpty();
    }

    @Test
    void idleConnectionIsClosedButNotDuringARequest() {
        client.send(fetch(1));
        client.letPass(MAX_IDLE.multipliedBy(2));
        assertThat(client.isConnected()).isTrue();

        node.fetches.get(0).respond(node.fetched(10));
        client.settle();
        client.letPass(MAX_IDLE.minusSeconds(1));
        assertThat(client.isConnected()).isTrue();

        client.letPass(Duration.ofSeconds(2));
        assertThat(client.isConnected()).isFalse();
        assertThat(node.log).isEmpty();
    }

    @Test
    void metersFollowTheTraffic() {
        client.send(apiVersions(1));
        int responseBytes = 4 + client.responses().get(0).readableBytes();

        assertThat(node.count("received")).isEqualTo(apiVersions(1).length);
        assertThat(node.count("sent")).isEqualTo(responseBytes);
        assertThat(node.registry
                        .get("tideline.listener.requests")
                        .tag("api", "ApiVersions")
                        .timer()
                        .count())
                .isOne();
        assertThat(node.openConnections()).isOne();
        client.close();
        assertThat(node.openConnections()).isZero();
    }

    private static ApiVersion range(int key, int min, int max) {
        return new ApiVersion((short) key, (short) min, (short) max);
    }
}
