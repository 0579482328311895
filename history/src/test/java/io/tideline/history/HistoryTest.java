package io.tideline.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private static final Partition ORDERS = new Partition("orders", 0);
    private static final Partition AUDIT = new Partition("audit", 0);

    private long nowNanos;
    private final History<String> history = new History<>(() -> nowNanos);

    @Test
    void valueOfUnknownFateMayAppearOrNot() {
        history.send("p", ORDERS, "a").acknowledged(0);
        history.send("p", ORDERS, "b");

        history.check(log("a")).assertIntact();
        history.check(log("a", "b")).assertIntact();
    }

    @Test
    void historyWithNoAcknowledgementProvesNothing() {
        assertThatThrownBy(history.check(log())::assertIntact).hasMessageContaining("0 acknowledged");
    }

    @Test
    void acknowledgedValueMustBeAtItsOffset() {
        history.send("p", ORDERS, "a").acknowledged(0);
        history.send("q", ORDERS, "b");

        assertFinds(log(), Anomaly.Kind.LOST);
        assertFinds(log("b", "a"), Anomaly.Kind.LOST);
        assertThatThrownBy(history.check(log())::assertIntact).hasMessageContaining("a at offset 0 of orders-0");
    }

    @Test
    void valueThatWasReadMustStayThoughItWasNeverAcknowledged() {
        history.send("p", ORDERS, "a");
        history.send("p", ORDERS, "b");
        history.read("c", new Entry<>(ORDERS, 0, "a"));

        assertFinds(log("b"), Anomaly.Kind.LOST);
    }

    @Test
    void nothingAppearsThatWasRefusedOrNotSentThere() {
        history.send("p", ORDERS, "refused").refused();
        history.send("p", AUDIT, "elsewhere");

        for (String value : List.of("refused", "elsewhere", "invented")) {
            assertFinds(log(value), Anomaly.Kind.UNEXPECTED);
        }
    }

    @Test
    void onlyAnIdempotentProducerIsHeldToOnceAndInOrder() {
        history.send("p", ORDERS, "a");
        history.send("p", ORDERS, "b");
        history.sendAtLeastOnce(ORDERS, "x");
        history.sendAtLeastOnce(ORDERS, "y");

        assertFinds(log("a", "b", "a"), Anomaly.Kind.DUPLICATED);
        assertFinds(log("b", "a"), Anomaly.Kind.REORDERED);
        assertFinds(log("y", "x", "y"));
    }

    @Test
    void consumerNeitherSkipsNorRewindsUnlessItSeeks() {
        List<Entry<String>> log = log("a", "b", "c");
        log.forEach(entry -> history.send("p", ORDERS, entry.value()));
        history.read("c", log.get(2));
        history.seek("c", ORDERS);
        history.read("c", log.get(0));
        assertFinds(log);

        history.read("c", log.get(2));
        history.read("c", log.get(2));
        assertFinds(log, Anomaly.Kind.SKIPPED, Anomaly.Kind.REWOUND);
    }

    @Test
    void offsetHasOneValue() {
        history.send("p", ORDERS, "a");
        history.send("p", ORDERS, "b");

        assertFinds(List.of(new Entry<>(ORDERS, 0, "a"), new Entry<>(ORDERS, 0, "b")), Anomaly.Kind.REWOUND);
    }

    @Test
    void deletedTopicStaysDeleted() {
        history.send("p", ORDERS, "old").acknowledged(0);
        history.deleted("orders");

        assertFinds(log());
        assertFinds(log("old"), Anomaly.Kind.UNEXPECTED);
    }

    @Test
    void busyPartitionDoesNotHideASilentOne() {
        acknowledgeAt(AUDIT, 95, 200, 300, 405);
        acknowledgeAt(ORDERS, 90, 400);

        assertThat(history.longestPause(100)).isEqualTo(Duration.ofNanos(310));
    }

    @Test
    void gapThatEndedBeforeTheFaultDoesNotCount() {
        acknowledgeAt(ORDERS, 0, 990, 1020);

        assertThat(history.longestPause(1000)).isEqualTo(Duration.ofNanos(30));
    }

    @Test
    void acknowledgementInFlightAtTheFaultDoesNotEndThePause() {
        acknowledgeAt(ORDERS, 90, 101, 901);

        assertThat(history.longestPause(100)).isEqualTo(Duration.ofNanos(800));
    }

    @Test
    void partitionThatNeverRecoversIsNoShortPause() {
        acknowledgeAt(ORDERS, 90);
        acknowledgeAt(AUDIT, 95, 105);

        assertThatThrownBy(() -> history.longestPause(100)).hasMessageContaining("orders-0 has acknowledged nothing");
    }

    private void acknowledgeAt(Partition partition, long... times) {
        for (long time : times) {
            nowNanos = time;
            history.send("p", partition, partition + "@" + time).acknowledged(time);
        }
    }

    private void assertFinds(List<Entry<String>> contents, Anomaly.Kind... kinds) {
        assertThat(history.check(contents).anomalies())
                .extracting(Anomaly::kind)
                .containsExactly(kinds);
    }

    private static List<Entry<String>> log(String... values) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> new Entry<>(ORDERS, i, values[i]))
                .toList();
    }
}
