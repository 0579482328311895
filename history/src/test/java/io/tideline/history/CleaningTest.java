package io.tideline.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CleaningTest {
    private static final Partition ORDERS = new Partition("orders", 0);

    private final History<String> history = new History<>();

    @Test
    void recordsBelowAPossibleTrimMayBeThereOrNot() {
        write("a", "b", "c");
        history.mayBeTrimmed(ORDERS, 2);

        assertFinds(log("a", "b", "c"));
        assertFinds(log("-", "-", "c"));
        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void recordsBelowAnAcknowledgedTrimStayGone() {
        write("a", "b", "c");
        history.trimmed(ORDERS, 2);
        history.trimmed(ORDERS, 1);

        assertFinds(log("-", "-", "c"));
        assertFinds(log("-", "b", "c"), Anomaly.Kind.REVIVED);
    }

    @Test
    void trimEndsWithItsTopic() {
        history.trimmed(ORDERS, 1);
        history.deleted("orders");
        write("a");

        assertFinds(log("a"));
        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void consumerMaySkipOnlyWhatWasTrimmed() {
        write("a", "b", "c", "d");
        read("a", "-", "-", "d");

        history.mayBeTrimmed(ORDERS, 2);
        assertFinds(log("a", "b", "c", "d"), Anomaly.Kind.SKIPPED);
        history.mayBeTrimmed(ORDERS, 3);
        assertFinds(log("a", "b", "c", "d"));
    }

    @Test
    void whatWasSeenBeforeATrimIsStillJudged() {
        write("a");
        send("b");
        send("c");
        read("other", "c", "b", "a", "invented");
        history.trimmed(ORDERS, 5);

        assertFinds(log(), Anomaly.Kind.LOST, Anomaly.Kind.REORDERED, Anomaly.Kind.DUPLICATED, Anomaly.Kind.UNEXPECTED);
    }

    @Test
    void valueMayGoOnlyForALaterOneOfItsKey() {
        send("a1").keyed("a").acknowledged(0);
        send("b1").keyed("b").acknowledged(1);
        send("a2").keyed("a").acknowledged(2);

        assertFinds(log("a1", "b1", "a2"));
        assertFinds(log("-", "b1", "a2"));
        assertFinds(log("-", "-", "a2"), Anomaly.Kind.LOST);
        assertFinds(log("a1", "b1"), Anomaly.Kind.LOST);
    }

    @Test
    void valueMayNotGoForOneThatDidNotLast() {
        send("a1").keyed("a").acknowledged(0);
        send("a2").keyed("a");

        assertFinds(log("-", "a2"));
        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void tombstoneTakesEarlierValuesAndThenItself() {
        send("a1").keyed("a").acknowledged(0);
        send("gone").tombstone("a").acknowledged(1);
        assertFinds(log("a1", "gone"));
        assertFinds(log("-", "gone"));
        assertFinds(log());

        history.send("q", ORDERS, "a2").keyed("a").acknowledged(2);
        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void tombstoneOfUnknownFateMayHaveTakenTheValueUnlessRefused() {
        send("a1").keyed("a").acknowledged(0);
        Send tombstone = send("gone").tombstone("a");
        assertFinds(log("a1"));
        assertFinds(log());

        tombstone.refused();
        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void tombstoneCannotTakeWhatItsIdempotentProducerSentLater() {
        send("gone").tombstone("a");
        send("a1").keyed("a").acknowledged(1);

        assertFinds(log(), Anomaly.Kind.LOST);
    }

    @Test
    void tombstoneWithoutIdempotenceMayLandAgain() {
        history.sendAtLeastOnce(ORDERS, "gone").tombstone("a").acknowledged(0);
        history.sendAtLeastOnce(ORDERS, "a1").keyed("a").acknowledged(1);

        assertFinds(log());
    }

    @Test
    void valueMayNotOutlastAnAcknowledgedTombstone() {
        send("a1").keyed("a").acknowledged(0);
        send("gone").tombstone("a").acknowledged(1);

        assertFinds(log("a1"), Anomaly.Kind.REVIVED);
    }

    @Test
    void valueMayNotOutlastATombstoneThatWasRead() {
        send("a1").keyed("a").acknowledged(0);
        send("gone").tombstone("a");
        read("a1", "gone");

        assertFinds(log("a1"), Anomaly.Kind.REVIVED);
    }

    @Test
    void consumerMaySkipWhatAnotherReplicaHasYetToCompact() {
        send("a1").keyed("a").acknowledged(0);
        send("b1").keyed("b").acknowledged(1);
        send("b2").keyed("b").acknowledged(2);
        send("a2").keyed("a").acknowledged(3);
        read("a1", "-", "b2");
        assertFinds(log("a1", "b1", "b2", "a2"));

        history.seek("c", ORDERS);
        read("a1", "-", "-", "a2");
        assertFinds(log("a1", "b1", "b2", "a2"), Anomaly.Kind.SKIPPED);
    }

    @Test
    void compactionMovesNothing() {
        send("a1").keyed("a").acknowledged(0);
        send("a2").keyed("a").acknowledged(1);

        assertFinds(log("a2"), Anomaly.Kind.LOST, Anomaly.Kind.LOST);
    }

    private Send send(String value) {
        return history.send("p", ORDERS, value);
    }

    private void write(String... values) {
        log(values).forEach(entry -> send(entry.value()).acknowledged(entry.offset()));
    }

    private void read(String... values) {
        log(values).forEach(entry -> history.read("c", entry));
    }

    private void assertFinds(List<Entry<String>> contents, Anomaly.Kind... kinds) {
        assertThat(history.check(contents).anomalies())
                .extracting(Anomaly::kind)
                .containsExactly(kinds);
    }

    /** From offset 0, with a dash for a gap. */
    private static List<Entry<String>> log(String... values) {
        return IntStream.range(0, values.length)
                .filter(i -> !values[i].equals("-"))
                .mapToObj(i -> new Entry<>(ORDERS, i, values[i]))
                .toList();
    }
}
