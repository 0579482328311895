package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.ClusterVersion;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TransactionTransitionTest {
    private static final TransactionPartitions SCOPE =
            new TransactionPartitions(Set.of(new PartitionId(new UUID(1, 1), 0)), 5);

    private long lastId = 10;
    private TransactionMetadata state;

    @Test
    void producerThatUsesUpItsEpochsGetsANewIdAndItsLastMarkerStillFences() {
        ProducerIdAndEpoch sender = start(ProducerIdAndEpoch.NONE);
        long first = sender.id();
        while (state.holder().id() == first) {
            sender = state.holder();
            apply(TransactionTransition.onInclude(state, sender, SCOPE, true, 0));
            apply(end(sender, true));
            assertThat(state.marker(0).producerId()).isEqualTo(first);
            assertThat(state.marker(0).producerEpoch()).isEqualTo((short) (sender.epoch() + 1));
            state = state.ended(0);
        }

        assertThat(state.holder()).isEqualTo(new ProducerIdAndEpoch(first + 1, (short) 0));
        assertThat(end(sender, true).error()).isEqualTo(ErrorCode.NONE);
        assertThat(TransactionTransition.onInclude(state, sender, SCOPE, true, 0)
                        .error())
                .isEqualTo(ErrorCode.PRODUCER_FENCED);
    }

    @Test
    void recoveryThatIsRepeatedMovesTheEpochOnceAndIsNotOpenToAFencedProducer() {
        ProducerIdAndEpoch first = start(ProducerIdAndEpoch.NONE);
        ProducerIdAndEpoch recovered = start(first);
        assertThat(start(first)).isEqualTo(recovered);

        start(ProducerIdAndEpoch.NONE);

        assertThat(TransactionTransition.onStart(state, recovered, 1_000, () -> ++lastId, 0)
                        .error())
                .isEqualTo(ErrorCode.PRODUCER_FENCED);
    }

    @Test
    void abortWithNothingOpenFencesWritesThatAreStillOnTheirWay() {
        ProducerIdAndEpoch sender = start(ProducerIdAndEpoch.NONE);

        apply(end(sender, false));

        assertThat(TransactionTransition.onInclude(state, sender, SCOPE, true, 0)
                        .error())
                .isEqualTo(ErrorCode.PRODUCER_FENCED);
    }

    @Test
    void nextTransactionWaitsForTheMarkersOfTheLast() {
        ProducerIdAndEpoch sender = start(ProducerIdAndEpoch.NONE);
        apply(TransactionTransition.onInclude(state, sender, SCOPE, true, 0));
        apply(end(sender, true));

        TransactionTransition next = TransactionTransition.onInclude(state, state.holder(), SCOPE, true, 0);

        assertThat(next.timing()).isEqualTo(TransactionTransition.Timing.MARKERS);
        assertThat(next.next()).isNull();
    }

    @Test
    void nobodyPassesForAProducerThatHasNoFormerSelf() {
        ProducerIdAndEpoch sender = start(ProducerIdAndEpoch.NONE);
        apply(TransactionTransition.onInclude(state, sender, SCOPE, true, 0));
        apply(TransactionTransition.onEnd(state, sender, true, false, () -> ++lastId, 0));

        assertThat(end(ProducerIdAndEpoch.NONE, true).error()).isEqualTo(ErrorCode.INVALID_PRODUCER_ID_MAPPING);
    }

    @Test
    void stateIsStoredWhole() {
        ProducerIdAndEpoch sender = start(ProducerIdAndEpoch.NONE);
        apply(TransactionTransition.onInclude(state, sender, SCOPE, true, 7));
        apply(end(sender, false));
        StoredTransaction stored = new StoredTransaction(state, 3);
        Map<String, StoredTransaction> read = new HashMap<>();

        StoredTransaction.toBatch("tëller", stored, 0, ClusterVersion.NEWEST)
                .forEachRecord(record -> StoredTransaction.read(record, read::put));

        assertThat(read).isEqualTo(Map.of("tëller", stored));
    }

    private ProducerIdAndEpoch start(ProducerIdAndEpoch had) {
        apply(TransactionTransition.onStart(state, had, 1_000, () -> ++lastId, 0));
        return state.holder();
    }

    private TransactionTransition end(ProducerIdAndEpoch sender, boolean commits) {
        return TransactionTransition.onEnd(state, sender, commits, true, () -> ++lastId, 0);
    }

    private void apply(TransactionTransition transition) {
        assertThat(transition.error()).isEqualTo(ErrorCode.NONE);
        state = transition.next();
    }
}
