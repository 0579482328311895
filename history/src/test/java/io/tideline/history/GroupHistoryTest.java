package io.tideline.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class GroupHistoryTest {
    private static final Partition ORDERS = new Partition("orders", 0);
    private static final Partition AUDIT = new Partition("audit", 0);

    private final History<String> history = new History<>();
    private final GroupHistory group = history.group("billing");

    @Test
    void fetchReturnsTheLastAcknowledgedCommitThoughItIsLower() {
        group.fetch(ORDERS).returned(-1);
        group.commit(1, ORDERS, 9).acknowledged();
        group.commit(1, ORDERS, 5).acknowledged();
        group.fetch(ORDERS).returned(5);
        group.fetch(AUDIT).returned(-1);
        history.group("other").fetch(ORDERS).returned(-1);
        assertFinds();

        group.fetch(ORDERS).returned(9);
        group.fetch(ORDERS).returned(-1);
        assertFinds(Anomaly.Kind.COMMIT_LOST, Anomaly.Kind.COMMIT_LOST);
    }

    @Test
    void overlappingCommitsTakeEffectInEitherOrder() {
        Commit first = group.commit(1, ORDERS, 5);
        Commit second = group.commit(1, ORDERS, 9);
        first.acknowledged();
        second.acknowledged();
        group.fetch(ORDERS).returned(5);

        assertFinds();
    }

    @Test
    void commitOfUnknownOutcomeMayTakeEffectLateOrNever() {
        group.commit(1, ORDERS, 5);
        group.commit(1, ORDERS, 9).acknowledged();
        group.fetch(ORDERS).returned(9);
        group.fetch(ORDERS).returned(5);

        assertFinds();
    }

    @Test
    void fetchMayOrMayNotSeeACommitThatItOverlaps() {
        OffsetFetch early = group.fetch(ORDERS);
        OffsetFetch late = group.fetch(ORDERS);
        group.commit(1, ORDERS, 5).acknowledged();
        early.returned(-1);
        late.returned(5);

        assertFinds();
    }

    @Test
    void fetchNeverReturnsWhatWasRefusedOrNotYetSent() {
        group.commit(1, ORDERS, 5).refused();
        group.fetch(ORDERS).returned(5);
        group.fetch(ORDERS).returned(9);
        group.commit(1, ORDERS, 9).acknowledged();

        assertFinds(Anomaly.Kind.COMMIT_UNEXPECTED, Anomaly.Kind.COMMIT_UNEXPECTED);
    }

    @Test
    void offsetsGoWithTheirTopic() {
        group.commit(1, ORDERS, 5).acknowledged();
        group.fetch(ORDERS).returned(5);
        history.deleted("orders");
        group.fetch(ORDERS).returned(-1);
        assertFinds();

        group.fetch(ORDERS).returned(5);
        assertFinds(Anomaly.Kind.COMMIT_UNEXPECTED);
    }

    @Test
    void partitionHasOneOwnerInAGeneration() {
        group.assigned(1, "a", List.of(ORDERS, AUDIT));
        group.assigned(2, "b", List.of(ORDERS));
        group.assigned(2, "b", List.of(ORDERS));
        assertFinds();

        group.assigned(2, "a", List.of(ORDERS, AUDIT));
        assertFinds(Anomaly.Kind.SHARED);
    }

    @Test
    void commitSentAfterItsGenerationEndedMustNotBeAcknowledged() {
        Commit inTime = group.commit(1, ORDERS, 5);
        group.assigned(2, "b", List.of(ORDERS));
        group.assigned(1, "a", List.of(ORDERS));
        inTime.acknowledged();
        group.commit(1, ORDERS, 6).refused();
        group.commit(2, ORDERS, 7).acknowledged();
        group.commit(-1, ORDERS, 8).acknowledged();
        assertFinds();

        group.commit(1, ORDERS, 9).acknowledged();
        assertFinds(Anomaly.Kind.COMMIT_STALE);
    }

    private void assertFinds(Anomaly.Kind... kinds) {
        assertThat(history.check(List.of()).anomalies())
                .extracting(Anomaly::kind)
                .containsExactly(kinds);
    }
}
