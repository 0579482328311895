package io.tideline.log.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.tideline.log.aborts.AbortHistory;
import io.tideline.log.aborts.AbortedTransaction;
import io.tideline.log.format.Stored;
import io.tideline.log.producers.ActiveProducer;
import io.tideline.log.producers.SequenceCheck;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.Truncation;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import org.junit.jupiter.api.Test;

class OpenTransactionsTest {
    private static final long A = 1;
    private static final long B = 2;

    private LogState log = new LogState(Stored.Log.getDefaultInstance());
    private long serial;

    @Test
    void stableOffsetWaitsForTheMarkerOfTheEarliestToBeCommitted() {
        write(A);
        write(B);
        mark(A, true);
        log.advanceHighWatermark(2);
        assertThat(log.lastStableOffset()).isZero();

        log.advanceHighWatermark(3);
        assertThat(log.lastStableOffset()).isOne();

        mark(B, false);
        commit();
        assertThat(log.lastStableOffset()).isEqualTo(4);
    }

    @Test
    void markerThatIsCutOffLeavesItsTransactionOpenForAnotherOutcome() {
        RecordBatch batch = write(A);
        Segment before = log.lastSegment();
        mark(A, false);
        restart();

        log.truncate(new Truncation(before, ByteString.EMPTY));

        assertThat(log.openTransaction(A)).isPresent();
        mark(A, true);
        commit();

        assertThat(log.aborts().holds(batch)).isFalse();
        assertThat(log.lastStableOffset()).isEqualTo(2);
    }

    /** As on a replica that returns from a backup taken between the batch and its marker. */
    @Test
    void purgeFloorDecidesNoTransactionsFate() {
        RecordBatch batch = write(A);
        commit();

        log.advanceLogStartOffset(0, 1);
        mark(A, false);
        commit();

        assertThat(log.aborts().holds(batch)).isTrue();
    }

    @Test
    void abortsThatARepairedSegmentLeavesOutAreNeverFiled() {
        for (int i = 0; i < 3; i++) {
            write(A);
            mark(A, false);
        }
        commit();
        log.roll();
        log.advanceLogStartOffset(4, 0);

        log.swap(0, new Segment(4, 6, 1, 100, 0, false, 1, 1), true);

        assertThat(log.takeUnfiledAborts())
                .flatExtracting(AbortHistory.Run::aborts)
                .containsExactly(new AbortedTransaction(A, 4, 6));
    }

    @Test
    void lateCopyOfAMarkerDoesNotEndTheNextTransaction() {
        write(A);
        RecordBatch first = mark(A, true);
        write(A);

        assertThat(log.checkSequence(first)).isInstanceOf(SequenceCheck.Duplicate.class);
        assertThat(log.checkSequence(new Marker(A, (short) 0, true, 0, serial + 1).toBatch(0)))
                .isInstanceOf(SequenceCheck.InOrder.class);
    }

    @Test
    void markerThatALeaderWritesByItselfLeavesTheNextSerialToTheCoordinator() {
        write(A);
        mark(A, true);
        write(A);
        RecordBatch own = new Marker(A, (short) 0, false, Marker.NO_COORDINATOR, serial).toBatch(0);
        assertThat(log.checkSequence(own)).isInstanceOf(SequenceCheck.InOrder.class);

        append(own);

        assertThat(log.checkSequence(new Marker(A, (short) 1, true, 0, serial + 1).toBatch(0)))
                .isInstanceOf(SequenceCheck.InOrder.class);
    }

    @Test
    void commitWhoseBatchesCameAsPlainOnesStillPartsTheAbortsAroundIt() {
        write(A);
        mark(A, false);
        RecordBatch committed = append(batchOf(A));
        mark(A, true);
        write(A);
        mark(A, false);
        commit();

        // As a repair brings it back from a replica that has not compacted it.
        committed.stampTransactional();

        assertThat(log.aborts().holds(committed)).isFalse();
    }

    @Test
    void quietProducersAreForgottenButForOneWithAnOpenTransaction() {
        write(A);
        append(batchOf(B));
        RecordBatch later = batchOf(3);
        later.assign(log.endOffset(), 0);
        log.append(later, false, 500);
        restart();

        log.producers().expire(499, id -> log.openTransaction(id).isPresent());

        assertThat(log.activeProducers()).extracting(ActiveProducer::id).containsExactly(A, 3L);
    }

    @Test
    void truncationDropsTransactionsThatBeginThereAndShortensTheOthers() {
        write(A);
        Segment before = log.lastSegment();
        write(B);
        write(A);

        log.truncate(new Truncation(before, ByteString.EMPTY));

        assertThat(log.openTransactions()).containsExactly(new TransactionRange(A, 0, 0, 1));
    }

    @Test
    void truncationBetweenTwoTransactionsReopensNeither() {
        write(A);
        mark(A, true);
        Segment before = log.lastSegment();
        write(B);
        mark(B, true);

        log.truncate(new Truncation(before, ByteString.EMPTY));

        assertThat(log.openTransactions()).isEmpty();
    }

    @Test
    void transactionThatIsReopenedHasItsOwnEpochAndNotItsMarkers() {
        write(A);
        Segment before = log.lastSegment();
        append(new Marker(A, (short) 1, false, 0, ++serial).toBatch(0));

        log.truncate(new Truncation(before, ByteString.EMPTY));

        assertThat(log.openTransactions()).containsExactly(new TransactionRange(A, 0, 0, 1));
    }

    @Test
    void outcomesAboveTheHighWatermarkSurviveARestart() {
        RecordBatch aborted = write(A);
        RecordBatch committed = write(B);
        mark(A, false);
        mark(B, true);

        restart();
        commit();

        assertThat(log.aborts().holds(aborted)).isTrue();
        assertThat(log.aborts().holds(committed)).isFalse();
    }

    @Test
    void abortWithNoBatchIsIndexedToo() {
        mark(A, false);
        commit();

        assertThat(log.takeUnfiledAborts())
                .flatExtracting(AbortHistory.Run::aborts)
                .containsExactly(new AbortedTransaction(A, 0, 1));
    }

    @Test
    void plainBatchIsRefusedWhileItsProducerHasATransactionOpen() {
        write(A);

        assertThat(log.checkSequence(batchOf(A)))
                .isInstanceOfSatisfying(
                        SequenceCheck.Refused.class,
                        refused -> assertThat(refused.refusal().error()).isEqualTo(ErrorCode.INVALID_TXN_STATE));
    }

    private RecordBatch write(long producer) {
        RecordBatch batch = batchOf(producer);
        batch.stampTransactional();
        return append(batch);
    }

    private RecordBatch mark(long producer, boolean commits) {
        return append(new Marker(producer, (short) 0, commits, 0, ++serial).toBatch(0));
    }

    private static RecordBatch batchOf(long producer) {
        return new RecordBatchBuilder()
                .producer(producer, (short) 0, 0)
                .add(0, null, null)
                .build();
    }

    private RecordBatch append(RecordBatch batch) {
        batch.assign(log.endOffset(), 0);
        log.append(batch, false, 1);
        return batch;
    }

    private void commit() {
        log.advanceHighWatermark(log.endOffset());
    }

    private void restart() {
        log = new LogState(log.toStored());
    }
}
