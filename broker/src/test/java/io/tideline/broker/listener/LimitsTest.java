package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.ACKS_NONE;
import static io.tideline.broker.listener.Frames.apiVersions;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.access.QuotaEntity;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.ProduceResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What keeps some clients from taking what others need. */
class LimitsTest {
    private static final int MEMORY_BYTES = 8 << 20;

    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EmbeddedClient client = new EmbeddedClient(node, ListenerFixture.limits(100 << 20, MEMORY_BYTES));
    private final List<EmbeddedClient> others = new ArrayList<>();

    @AfterEach
    void allMemoryIsGivenBack() {
        others.forEach(EmbeddedClient::close);
        client.close();
        assertThat(client.listenerContext.connectionQuotas().heldBytes()).isZero();
    }

    @Test
    void connectionBeyondTheLimitIsClosedUntilAnotherLeaves() {
        IntStream.range(1, 6).forEach(any -> assertThat(connect().isConnected()).isTrue());

        assertThat(connect().isConnected()).isFalse();
        others.get(0).close();

        assertThat(connect().isConnected()).isTrue();
        assertThat(node.log).singleElement().asString().contains("'max.connections.per.ip'");
    }

    @Test
    void fullNodeClosesTheLongestIdleOfTheBusiestAddressForANewcomer() {
        client.letPass(Duration.ofSeconds(1));
        EmbeddedClient polling = connect("192.0.2.2");
        polling.send(fetch(1));
        EmbeddedClient usedLately = connect("192.0.2.2");
        client.letPass(Duration.ofSeconds(1));
        EmbeddedClient longestIdle = connect("192.0.2.2");
        client.letPass(Duration.ofSeconds(1));
        usedLately.send(apiVersions(1));
        Stream.of("192.0.2.2", "192.0.2.3", "192.0.2.3", "192.0.2.3").forEach(this::connect);

        assertThat(connect("192.0.2.3").isConnected()).isFalse();
        EmbeddedClient admin = connect("192.0.2.4");

        assertThat(admin.isConnected()).isTrue();
        assertThat(longestIdle.isConnected()).isFalse();
        assertThat(others).filteredOn(EmbeddedClient::isConnected).hasSize(7);
        assertThat(client.isConnected()).isTrue();
        assertThat(node.openConnections()).isEqualTo(8);
        assertThat(node.closed("too_many")).isEqualTo(2);
        node.fetches.get(0).respond(node.fetched(0));
    }

    @Test
    void longPollMakesWayIfNoneIsIdleAndOneThatIsReadingDoesNot() {
        IntStream.range(0, 6).forEach(id -> {
            connect("192.0.2.2").send(fetch(id));
            others.get(id).isSlow = true;
            client.letPass(Duration.ofMillis(10));
            if (id == 0) {
                node.fetches.get(0).respond(node.fetched(1_000));
                others.get(0).settle();
            }
        });
        connect();

        assertThat(connect("192.0.2.4").isConnected()).isTrue();

        assertThat(others.subList(0, 3)).extracting(EmbeddedClient::isConnected).containsExactly(true, false, true);
        node.fetches.forEach(fetch -> fetch.respond(node.fetched(0)));
    }

    @Test
    void whenMemoryIsTightOneWhoTricklesGoesAndOneWhoWillFinishInTimeStays() {
        client.send(produce(1, ACKS_ALL, new byte[3 << 20]));
        EmbeddedClient steady = begin(1 << 20);
        EmbeddedClient trickling = begin(1 << 20);

        for (int step = 0; step < 12; step++) {
            steady.send(new byte[10_000]);
            if (trickling.isConnected()) {
                trickling.send(new byte[100]);
            }
            client.letPass(Duration.ofMillis(250));
        }

        assertThat(trickling.isConnected()).isFalse();
        assertThat(steady.isConnected()).isTrue();
        node.produces.get(0).acknowledge();
    }

    @Test
    void refusalsDoNotFloodTheLog() {
        IntStream.range(0, 500).forEach(any -> connect());

        assertThat(node.closed("too_many")).isEqualTo(495);
        assertThat(node.log).hasSize(51);
    }

    @Test
    void requestThatTricklesIsCutOffAndAStreamOfWholeOnesIsNot() {
        byte[] request = apiVersions(1);
        byte[] head = Arrays.copyOf(request, 6);
        client.send(head);
        for (int round = 0; round < 5; round++) {
            client.letPass(Duration.ofSeconds(20));
            client.send(Arrays.copyOfRange(request, 6, request.length), head);
        }
        assertThat(client.responses()).hasSize(5);

        client.letPass(Duration.ofSeconds(29));
        client.send(new byte[1]);
        assertThat(client.isConnected()).isTrue();
        client.letPass(Duration.ofSeconds(1));

        assertThat(client.isConnected()).isFalse();
    }

    @Test
    void whenMemoryIsTightThoseWhoStallGoAndOneWhoWaitsForTheNodeStays() {
        client.send(produce(1, ACKS_ALL, new byte[1 << 20]));
        EmbeddedClient earlier = stall(2 << 20);
        client.letPass(Duration.ofMillis(500));
        EmbeddedClient later = stall(1 << 20);
        assertThat(earlier.isConnected()).isTrue();

        client.letPass(Duration.ofMillis(600));

        assertThat(earlier.isConnected()).isFalse();
        assertThat(later.isConnected()).isTrue();
        node.produces.get(0).acknowledge();
        assertThat(client.answeredIds()).containsExactly(1);
    }

    @Test
    void atTheLimitTheLongestStalledGoAtOnce() {
        for (int count = 0; count < 3; count++) {
            stall(3 << 20);
            client.letPass(Duration.ofMillis(200));
        }

        assertThat(others)
                .extracting(EmbeddedClient::isConnected)
                .startsWith(false)
                .endsWith(true);
        assertThat(node.allocatedBytes()).isLessThan(MEMORY_BYTES);
    }

    @Test
    void requestThatWaitsForTheNodeIsNoStallAndIsNotCountedOnceItsClientHasLeft() {
        EmbeddedClient patient = connect();
        patient.send(Frames.of(
                Apis.FETCH, 12, 1, "x".repeat(20_000), FetchRequest.builder().build()));
        client.send(produce(1, ACKS_ALL, new byte[MEMORY_BYTES / 2 - 100]));
        client.letPass(Duration.ofSeconds(5));
        assertThat(patient.isConnected()).isTrue();
        node.produces.get(0).acknowledge();
        client.settle();

        patient.close();

        assertThat(client.listenerContext.connectionQuotas().heldBytes()).isZero();
    }

    @Test
    void tinyProducesCountForTheWholeReadThatTheyPinOnceAndUntilTheLastIsDone() {
        client.channel.writeInbound(
                node.allocator.buffer(1 << 20).writeBytes(produce(1, ACKS_ALL)).writeBytes(produce(2, ACKS_ALL)));
        client.channel.writeInbound(node.allocator.buffer(1 << 19).writeBytes(produce(3, ACKS_ALL)));
        assertThat(client.listenerContext.connectionQuotas().heldBytes())
                .isEqualTo(node.allocatedBytes())
                .isEqualTo(3 << 19);

        node.produces.get(1).exchange().doneWithRequest();
        node.produces.get(2).exchange().doneWithRequest();
        client.close();
        assertThat(client.listenerContext.connectionQuotas().heldBytes())
                .isEqualTo(node.allocatedBytes())
                .isEqualTo(1 << 20);

        node.produces.forEach(ListenerFixture.Produce::acknowledge);
    }

    @Test
    void hangingUpDoesNotEscapeAQuota() {
        node.quotas.put(new QuotaEntity(null, QuotaEntity.DEFAULT), Map.of("producer_byte_rate", 1_000.0));

        for (int id = 0; id < 5; id++) {
            try (EmbeddedClient passing = connect()) {
                passing.send(produce(id, ACKS_NONE, new byte[8_000]));
            }
        }

        assertThat(node.produces).hasSize(2);
        node.produces.forEach(produce -> produce.exchange().respondNothing());
    }

    @Test
    void fetchesThatAreUnderWayShareTheMemory() {
        IntStream.range(0, 5).forEach(id -> connect().send(fetch(id)));

        int granted = node.fetches.stream()
                .mapToInt(fetch -> fetch.reserve(0, 16 << 20))
                .sum();

        assertThat(granted).isBetween(MEMORY_BYTES / 4, MEMORY_BYTES / 2);
        node.fetches.forEach(fetch -> fetch.respond(node.fetched(10)));
    }

    @Test
    void producerOverItsQuotaIsToldAndHeldBackAlsoOnAnotherConnection() {
        node.quotas.put(new QuotaEntity(null, QuotaEntity.DEFAULT), Map.of("producer_byte_rate", 10_000.0));
        client.send(produce(1, ACKS_ALL, new byte[40_000]));
        node.produces.get(0).acknowledge();
        assertThat(Apis.PRODUCE
                        .readResponse(client.responses().get(0).skipBytes(4), 9)
                        .throttleTimeMs())
                .isBetween(3_000, 3_010);

        EmbeddedClient second = connect();
        second.send(produce(2, ACKS_ALL));
        second.letPass(Duration.ofMillis(2_900));
        assertThat(node.produces).hasSize(1);
        second.letPass(Duration.ofMillis(200));

        assertThat(node.produces).hasSize(2);
        node.produces.get(1).acknowledge();
    }

    @Test
    void consumerGetsASecondsWorthAtATimeAndGoesOnWhenItsQuotaIsLifted() {
        node.quotas.put(new QuotaEntity("ANONYMOUS", null), Map.of("consumer_byte_rate", 1_000.0));
        node.quotas.put(new QuotaEntity(null, "tester"), Map.of("consumer_byte_rate", 1e9));
        client.send(fetch(1), fetch(2));
        assertThat(node.fetches.get(0).reserve(0, 1 << 20)).isEqualTo(1_000);
        node.fetches.get(0).respond(node.fetched(500_000));
        assertThat(Apis.FETCH
                        .readResponse(client.responses().get(0).skipBytes(4), 12)
                        .throttleTimeMs())
                .isEqualTo(10_000);
        client.letPass(Duration.ofMinutes(1));
        assertThat(node.fetches).hasSize(1);

        node.quotas.clear();
        client.letPass(Duration.ofSeconds(1));

        assertThat(node.fetches).hasSize(2);
        node.fetches.get(1).respond(node.fetched(0));
    }

    private EmbeddedClient stall(int bytes) {
        EmbeddedClient stalled = connect();
        byte[] request = produce(9, ACKS_ALL, new byte[bytes]);
        stalled.send(Arrays.copyOf(request, request.length - 1));
        return stalled;
    }

    /** Sends the first half of a Produce. */
    private EmbeddedClient begin(int bytes) {
        EmbeddedClient sender = connect();
        sender.send(Arrays.copyOf(produce(9, ACKS_ALL, new byte[bytes]), bytes / 2));
        return sender;
    }

    private EmbeddedClient connect(String address) {
        others.add(new EmbeddedClient(client, address));
        return others.get(others.size() - 1);
    }

    private EmbeddedClient connect() {
        others.add(new EmbeddedClient(client));
        return others.get(others.size() - 1);
    }

    @Test
    void laterProduceWaitsWhileAnEarlierOneIsWithAnotherThread() {
        client.send(produce(1, ACKS_ALL));
        Exchange<ProduceResponse> first = node.produces.get(0).exchange();
        Runnable letLaterOnesStart = first.holdLaterRequests();
        long heldBytes = client.listenerContext.connectionQuotas().heldBytes();
        first.countWithRequest(1_000);
        assertThat(client.listenerContext.connectionQuotas().heldBytes()).isEqualTo(heldBytes + 1_000);

        client.send(produce(2, ACKS_ALL));
        assertThat(node.produces).hasSize(1);
        letLaterOnesStart.run();
        client.settle();

        assertThat(node.produces).hasSize(2);
        node.produces.forEach(ListenerFixture.Produce::acknowledge);
    }

    @Test
    void clientOverItsShareOfTimeWaitsWithAnyRequestButNeverOverASecond() {
        node.quotas.put(new QuotaEntity(null, QuotaEntity.DEFAULT), Map.of("request_percentage", 1.0));
        client.send(produce(1, ACKS_ALL));
        node.produces.get(0).exchange().spendTime(Duration.ofSeconds(1).toNanos());
        node.produces.get(0).acknowledge();
        assertThat(Apis.PRODUCE
                        .readResponse(client.responses().get(0).skipBytes(4), 9)
                        .throttleTimeMs())
                .isEqualTo(1_000);

        client.send(fetch(2));
        client.letPass(Duration.ofMillis(900));
        assertThat(node.fetches).isEmpty();
        client.letPass(Duration.ofMillis(200));

        node.fetches.get(0).respond(node.fetched(0));

        client.letPass(Duration.ofSeconds(11));
        client.send(produce(3, ACKS_ALL));
        assertThat(node.produces).as("once the burst is forgiven").hasSize(2);
        node.produces.get(1).acknowledge();
    }

    @Test
    void addressOverItsRateWaitsAndThenIsRefusedWhileAnotherIsNot() {
        node.quotas.put(QuotaEntity.ofAddress(QuotaEntity.DEFAULT), Map.of("connection_creation_rate", 2.0));
        ConnectionRate rate = client.listenerContext.connectionRate();

        assertThat(Stream.generate(() -> rate.take("192.0.2.7")).limit(5))
                .map(turn -> turn.refusal().isPresent() ? -1 : turn.waitNanos() / 1_000_000)
                .containsExactly(0L, 0L, 500L, 1_000L, -1L);
        assertThat(rate.take("192.0.2.8")).isEqualTo(new ConnectionRate.Turn(0, Optional.empty()));
    }
}
