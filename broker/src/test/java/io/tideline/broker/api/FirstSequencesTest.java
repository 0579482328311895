package io.tideline.broker.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FirstSequencesTest {
    private static final FirstSequences.Writer WRITER = new FirstSequences.Writer("orders", 0, 7, (short) 0);

    private final FirstSequences sequences = new FirstSequences();

    @Test
    void laterBatchWaitsForTheLowestThatWasRefused() {
        sequences.onRefused(WRITER, 0);
        sequences.onRefused(WRITER, 5);

        assertThat(sequences.overtakesRefusedBatch(WRITER, 5)).isTrue();
        assertThat(sequences.overtakesRefusedBatch(WRITER, 0)).isFalse();
    }

    @Test
    void refusalIsForgottenOnceTheProducerHasWritten() {
        sequences.onRefused(WRITER, 0);
        sequences.onAppended(WRITER);

        assertThat(sequences.overtakesRefusedBatch(WRITER, 5)).isFalse();
    }
}
