package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.FetchResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers whose responses do not all fit in the memory for clients. */
class SlowReadersTest {
    private static final int MEMORY_BYTES = 8 << 20;

    /** Two fit. */
    private static final int LARGE_BYTES = 1_600_000;

    private static final int ORDINARY_BYTES = 200_000;
    private static final int SMALL_BYTES = 8_000;
    private static final String OTHER_ADDRESS = "192.0.2.2";
    private static final Duration LOOK = Duration.ofMillis(ResponseQueue.CHECK_MILLIS);

    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EmbeddedClient producer =
            new EmbeddedClient(node, ListenerFixture.limits(100 << 20, MEMORY_BYTES, 100));
    private final List<Reader> readers = new ArrayList<>();

    @AfterEach
    void allMemoryIsGivenBack() {
        readers.forEach(reader -> reader.client.close());
        node.fetches.forEach(fetch -> fetch.respond(node.fetched(0)));
        producer.close();
        assertThat(producer.listenerContext.connectionQuotas().heldBytes()).isZero();
        assertThat(gauge("fetch.memory")).isZero();
        assertThat(gauge("fetch.waiting")).isZero();
    }

    @Test
    void eightReadersOfALargeBatchTakeTurnsAndAllFinish() {
        start(8, LARGE_BYTES);
        assertThat(gauge("fetch.waiting")).isEqualTo(6);

        for (int look = 0; look < 200; look++) {
            letPass(1, readers, 50_000);
            assertThat(gauge("fetch.memory")).isLessThanOrEqualTo(gauge("fetch.memory.limit"));
        }

        assertThat(readers).allMatch(reader -> reader.isAnswered && reader.client.isConnected());
        assertThat(gauge("fetch.memory")).isZero();
    }

    @Test
    void readerThatStallsMakesWayAndOneThatCreepsStays() {
        start(3, LARGE_BYTES);

        letPass(8, List.of(readers.get(0), readers.get(2)), 1);

        assertThat(readers).extracting(reader -> reader.client.isConnected()).containsExactly(true, false, true);
        assertThat(readers.get(2).isAnswered).isTrue();
        assertThat(node.closed("memory")).isOne();
    }

    @Test
    void readerThatPausesIsNotClosedForALargeBatchThatOnlyOtherLargeOnesKeepOut() {
        List<Reader> large = start(8, LARGE_BYTES);
        Reader paused = start(1, ORDINARY_BYTES, OTHER_ADDRESS).get(0);

        letPass(12, large, 1);

        assertThat(paused.client.isConnected()).isTrue();
    }

    @Test
    void readerThatStallsStaysWhileNobodyNeedsItsMemory() {
        start(2, LARGE_BYTES);

        letPass(40, List.of(), 0);

        assertThat(readers).allMatch(reader -> reader.client.isConnected());
    }

    @Test
    void pauseOfTheNodesIsNotHeldAgainstItsReaders() {
        start(3, LARGE_BYTES);

        producer.letPass(Duration.ofSeconds(20));
        letPass(1, List.of(), 0);

        assertThat(readers).allMatch(reader -> reader.client.isConnected());
    }

    @Test
    void readerIsNotIdleHoweverLongItsResponseTakes() {
        Reader reader = start(1, LARGE_BYTES).get(0);

        letPass((int) Duration.ofMinutes(11).dividedBy(LOOK), readers, 1);
        assertThat(reader.client.isConnected()).isTrue();

        letPass((int) Duration.ofMinutes(21).dividedBy(LOOK), List.of(), 0);
        assertThat(reader.client.isConnected()).isFalse();
    }

    @Test
    void ordinaryFetchDoesNotWaitBehindLargeOnes() {
        start(8, LARGE_BYTES);

        assertThat(start(1, ORDINARY_BYTES).get(0).isAnswered).isTrue();
    }

    @Test
    void streamOfOrdinaryFetchesDoesNotStarveALargeOne() {
        List<Reader> ordinary = start(30, ORDINARY_BYTES);
        Reader large = start(1, LARGE_BYTES).get(0);
        assertThat(large.isAnswered).isFalse();

        for (Reader one : ordinary.subList(0, 10)) {
            one.client.read(Long.MAX_VALUE);
            one.ask();
        }

        assertThat(large.isAnswered).isTrue();
    }

    @Test
    void clientThatAsksAgainKeepsItsPlace() {
        start(4, LARGE_BYTES);
        node.fetches.get(2).respond(node.fetched(0));
        readers.get(2).client.read(Long.MAX_VALUE);
        readers.get(2).ask();

        readers.get(0).client.read(Long.MAX_VALUE);
        letPass(1, readers, 1);

        assertThat(readers).extracting(reader -> reader.isAnswered).containsExactly(true, true, true, false);
    }

    @Test
    void atTheLimitRequestsAreDroppedAndNotALargerResponse() {
        Reader reader = start(1, 3_500_000).get(0);

        for (int id = 0; id < 3; id++) {
            try (EmbeddedClient other = new EmbeddedClient(producer)) {
                other.send(produce(id, ACKS_ALL, new byte[id == 2 ? 3_000_000 : 1_000_000]));
                letPass(1, readers, 1);
            }
        }

        assertThat(node.closed("memory")).isOne();
        assertThat(reader.client.isConnected()).isTrue();
        node.produces.forEach(ListenerFixture.Produce::acknowledge);
    }

    @Test
    void fetchWaitsForMemoryThatRequestsHold() {
        try (EmbeddedClient other = new EmbeddedClient(producer)) {
            producer.send(produce(1, ACKS_ALL, new byte[3_000_000]));
            other.send(produce(2, ACKS_ALL, new byte[3_000_000]));
            Reader reader = start(1, 3_000_000).get(0);
            assertThat(reader.isAnswered).isFalse();

            node.produces.forEach(ListenerFixture.Produce::acknowledge);
            letPass(2, readers, 1);

            assertThat(reader.isAnswered).isTrue();
            assertThat(node.closed("memory")).isZero();
        }
    }

    @Test
    void batchThatIsLargerThanAllTheMemoryIsServedToOneAtATime() {
        start(2, MEMORY_BYTES + 1);

        letPass(8, readers, 1);

        assertThat(readers).extracting(reader -> reader.isAnswered).containsExactly(true, false);
        assertThat(readers).allMatch(reader -> reader.client.isConnected());
    }

    @Test
    void producerIsNotClosedForWhatReadersHold() {
        start(3, LARGE_BYTES);
        byte[] request = produce(1, ACKS_ALL, new byte[1_500_000]);

        producer.send(Arrays.copyOf(request, 1_000_000));
        letPass(12, readers, 1);
        assertThat(producer.isConnected()).isTrue();
        producer.send(Arrays.copyOfRange(request, 1_000_000, request.length));

        node.produces.get(0).acknowledge();
        assertThat(producer.answeredIds()).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL_BYTES, ORDINARY_BYTES, 500_000})
    void oneApplicationsSlowReadersLeaveRoomForAnothers(int batchBytes) {
        List<Reader> slow = start(90, batchBytes);
        assertThat(gauge("fetch.waiting")).isPositive();

        assertThat(start(1, batchBytes, OTHER_ADDRESS).get(0).isAnswered).isTrue();

        letPass(8, readers, 1);
        assertThat(slow).allMatch(reader -> reader.client.isConnected());
    }

    @Test
    void largeBatchThatWaitsForSlowReadersDoesNotStallAnotherApplication() {
        start(30, ORDINARY_BYTES);
        assertThat(start(1, 3_000_000).get(0).isAnswered).isFalse();

        assertThat(start(1, ORDINARY_BYTES, OTHER_ADDRESS).get(0).isAnswered).isTrue();
    }

    @Test
    void nextTurnGoesToTheApplicationThatHoldsLeast() {
        start(8, LARGE_BYTES);
        Reader other = start(1, LARGE_BYTES, OTHER_ADDRESS).get(0);

        readers.get(0).client.read(Long.MAX_VALUE);

        assertThat(other.isAnswered).isTrue();
    }

    @Test
    void smallResponsesPassSlowReadersFromManyAddresses() {
        IntStream.range(10, 50).forEach(host -> start(1, ORDINARY_BYTES, "192.0.2." + host));
        assertThat(gauge("fetch.waiting")).isPositive();

        assertThat(start(1, 100).get(0).isAnswered).isTrue();
        producer.send(fetch(1));
        assertThat(node.fetches.get(node.fetches.size() - 1).reserve(0, 1 << 20))
                .isGreaterThanOrEqualTo(SMALL_BYTES);
    }

    @Test
    void readersThatTakeAllTheyMayLeaveRoomForFirstBatches() {
        for (int host = 10; host < 50; host++) {
            Reader greedy = new Reader(0, "192.0.2." + host);
            readers.add(greedy);
            greedy.client.send(fetch(1));
            node.fetches.get(node.fetches.size() - 1).reserve(0, 16 << 20);
        }

        assertThat(start(3, ORDINARY_BYTES)).allMatch(reader -> reader.isAnswered);
    }

    private List<Reader> start(int count, int batchBytes) {
        return start(count, batchBytes, EmbeddedClient.USUAL_ADDRESS);
    }

    private List<Reader> start(int count, int batchBytes, String address) {
        List<Reader> started = Stream.generate(() -> new Reader(batchBytes, address))
                .limit(count)
                .toList();
        readers.addAll(started);
        started.forEach(Reader::ask);
        return started;
    }

    private void letPass(int looks, List<Reader> reading, int bytesPerLook) {
        for (int look = 0; look < looks; look++) {
            reading.forEach(reader -> reader.client.read(bytesPerLook));
            producer.letPass(LOOK);
            readers.forEach(reader -> reader.client.settle());
        }
    }

    private double gauge(String name) {
        return node.registry.get("tideline.listener." + name).gauge().value();
    }

    /** A slow client, and the handler that answers it with one batch. */
    private final class Reader {
        final EmbeddedClient client;
        final int batchBytes;
        boolean isAnswered;

        Reader(int batchBytes, String address) {
            this.client = new EmbeddedClient(producer, address);
            this.batchBytes = batchBytes;
            client.isSlow = true;
        }

        void ask() {
            isAnswered = false;
            client.send(fetch(1));
            Exchange<FetchResponse> exchange = node.fetches.get(node.fetches.size() - 1);
            Runnable answer = () -> exchange.respond(node.fetched(batchBytes));
            Runnable admit = () -> {
                isAnswered = true;
                exchange.eventLoop().execute(answer);
            };
            if (exchange.reserveBatch(batchBytes, admit)) {
                admit.run();
            }
            client.settle();
        }
    }
}
