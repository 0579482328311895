package io.tideline.harness.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final long SENT = 4;
    private static final Entry FIRST = entry(0, 0);
    private static final Entry SECOND = entry(1, 1);
    private static final Entry THIRD = entry(2, 2);
    private static final List<Entry> ACKNOWLEDGED = List.of(FIRST, SECOND, THIRD);

    @Test
    void logThatMatchesItsAcknowledgementsIsIntact() {
        assertThatCode(read(FIRST, SECOND, THIRD)::assertIntact).doesNotThrowAnyException();
    }

    @Test
    void recordWhoseAcknowledgementNeverCameMayBeThere() {
        assertThatCode(read(FIRST, SECOND, THIRD, entry(3, 3))::assertIntact).doesNotThrowAnyException();
    }

    @Test
    void partitionsMayBeReadInAnyOrder() {
        Entry elsewhere = new Entry(1, 0, 3, 3);

        assertThatCode(read(elsewhere, FIRST, SECOND, THIRD)::assertIntact).doesNotThrowAnyException();
    }

    @Test
    void missingTailIsALoss() {
        Verdict verdict = read(FIRST, SECOND);

        assertThat(verdict.lost()).containsExactly(THIRD);
        assertThatThrownBy(verdict::assertIntact).hasMessageContaining("1 lost");
    }

    @Test
    void recordAtAnotherOffsetOrWithAnotherValueIsLost() {
        assertThat(read(FIRST, SECOND, entry(3, 2)).lost()).containsExactly(THIRD);
        assertThat(read(FIRST, SECOND, new Entry(0, 2, 2, 99)).lost()).containsExactly(THIRD);
    }

    @Test
    void secondCopyIsADuplicate() {
        assertThatThrownBy(read(FIRST, SECOND, THIRD, entry(3, 1))::assertIntact)
                .hasMessageContaining("0 lost, 1 duplicated");
    }

    @Test
    void recordsStoredOutOfOrderAreCaughtEvenIfAcknowledgedThatWay() {
        List<Entry> swapped = List.of(entry(0, 1), entry(1, 0));

        assertThatThrownBy(Verdict.of(SENT, swapped, swapped)::assertIntact).hasMessageContaining("1 reordered");
    }

    @Test
    void twoRecordsAtOneOffsetAreCaught() {
        assertThatThrownBy(read(FIRST, SECOND, THIRD, entry(2, 3))::assertIntact)
                .hasMessageContaining("1 reordered");
    }

    @Test
    void recordThatWasNeverSentIsCaught() {
        assertThatThrownBy(read(FIRST, SECOND, THIRD, entry(3, SENT))::assertIntact)
                .hasMessageContaining("1 invented");
    }

    @Test
    void historyWithNoAcknowledgementProvesNothing() {
        assertThatThrownBy(Verdict.of(SENT, List.of(), List.of())::assertIntact).hasMessageContaining("0 acknowledged");
    }

    private static Verdict read(Entry... entries) {
        return Verdict.of(SENT, ACKNOWLEDGED, List.of(entries));
    }

    private static Entry entry(long offset, long sequence) {
        return new Entry(0, offset, sequence, sequence);
    }
}
