package io.tideline.log.producers;

import static io.tideline.log.fake.Batches.sequenced;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.format.Stored;
import io.tideline.log.state.LogState;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ProducersTest {
    private static final SequenceCheck IN_ORDER = new SequenceCheck.InOrder();

    private final Producers producers = new Producers(Stored.Log.getDefaultInstance());
    private long endOffset;
    private long highWatermark;

    @Test
    void anUnknownProducerMayStartAtAnySequence() {
        assertThat(producers.check(sequenced(7, 3, 42, "a"))).isEqualTo(IN_ORDER);
    }

    @Test
    void eachOfTheLastFiveBatchesIsADuplicateAndAnOlderOneIsOutOfOrder() {
        for (int sequence = 0; sequence < 8; sequence++) {
            highWatermark = endOffset + 1;
            append(sequenced(7, 0, sequence, "a"));
        }

        for (int sequence = 3; sequence < 8; sequence++) {
            assertThat(producers.check(sequenced(7, 0, sequence, "a")))
                    .isEqualTo(new SequenceCheck.Duplicate(sequence, sequence + 1, 1_000));
        }
        assertThat(errorOf(sequenced(7, 0, 2, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(errorOf(sequenced(7, 0, 9, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(producers.check(sequenced(7, 0, 8, "a"))).isEqualTo(IN_ORDER);
    }

    @Test
    void sequencesWrapToZero() {
        append(sequenced(7, 0, Integer.MAX_VALUE - 1, "a", "b"));
        append(sequenced(8, 0, Integer.MAX_VALUE, "a", "b"));

        assertThat(producers.check(sequenced(7, 0, 0, "c"))).isEqualTo(IN_ORDER);
        assertThat(producers.check(sequenced(8, 0, 1, "c"))).isEqualTo(IN_ORDER);
    }

    @Test
    void aNewEpochStartsAtZeroAndFencesTheOld() {
        append(sequenced(7, 0, 0, "a"));
        assertThat(errorOf(sequenced(7, 1, 1, "b"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(producers.check(sequenced(7, 1, 0, "b"))).isEqualTo(IN_ORDER);

        append(sequenced(7, 1, 0, "b"));
        assertThat(errorOf(sequenced(7, 0, 1, "c"))).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
    }

    @Test
    void aTruncationBringsBackTheFiveBatchesBeforeIt() {
        for (int sequence = 0; sequence < 20; sequence++) {
            highWatermark = Math.min(endOffset, 10);
            append(sequenced(7, 0, sequence, "a"));
        }

        producers.truncate(10);
        assertThat(producers.check(sequenced(7, 0, 5, "a"))).isEqualTo(new SequenceCheck.Duplicate(5, 6, 1_000));
        assertThat(producers.check(sequenced(7, 0, 10, "a"))).isEqualTo(IN_ORDER);
        assertThat(errorOf(sequenced(7, 0, 11, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @Test
    void piecesOfAHistoryMergeToTheWholeInAnyOrder() {
        Random random = new Random(3);
        for (int round = 0; round < 2_000; round++) {
            List<Stored.ProducerBatch> whole = new ArrayList<>();
            List<List<Stored.ProducerBatch>> pieces = new ArrayList<>();
            int epoch = 0;
            int sequence = Integer.MAX_VALUE - random.nextInt(8);
            for (int offset = 0; offset < 14; offset++) {
                boolean isMarker = random.nextInt(3) > round % 2;
                if (offset > 0 && random.nextInt(8) == 0) {
                    epoch++;
                    sequence = 0;
                }
                RecordBatch batch = isMarker
                        ? new Marker(7, (short) epoch, true, 0, offset + 1).toBatch(0)
                        : sequenced(7, epoch, sequence, "a");
                sequence = isMarker ? sequence : (sequence + 1) & Integer.MAX_VALUE;
                batch.assign(offset, 0);
                if (offset == 0 || random.nextInt(4) == 0) {
                    // A piece that was read back from disk goes on from all that came before.
                    pieces.add(new ArrayList<>(random.nextInt(4) == 0 ? whole : List.of()));
                }
                ProducerHistory.append(whole, ProducerHistory.entryFor(batch, offset), Long.MAX_VALUE);
                ProducerHistory.append(
                        pieces.get(pieces.size() - 1), ProducerHistory.entryFor(batch, offset), Long.MAX_VALUE);
            }

            Collections.shuffle(pieces, random);
            assertThat(pieces.stream()
                            .reduce(List.of(), (one, other) -> ProducerHistory.merge(one, other, Long.MAX_VALUE)))
                    .as("round %d", round)
                    .isEqualTo(whole);
        }
    }

    @Test
    void expiredProducerMayGoOnFromBatchesThatWereCompactedAwayBeforeThisCopy() {
        RecordBatch kept = sequenced(7, 0, 0, "stamped 1000");
        kept.assign(0, 0);
        producers.append(kept, 0, 9_000);
        producers.expire(1_000, any -> false);
        assertThat(errorOf(sequenced(7, 0, 2, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);

        producers.append(BatchRewriter.gap(1, 2, 0), 0, 9_000);
        assertThat(producers.check(sequenced(7, 0, 2, "a"))).isEqualTo(IN_ORDER);

        producers.expire(999, any -> false);
        assertThat(errorOf(sequenced(7, 0, 2, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    @Test
    void onlyProducersUpToTheLastForgottenIdMayHaveWrittenUnseen() {
        long id = ProducerIdLayout.of(1_800_000_000, "ours", 1, 0);
        append(sequenced(id, 0, 0, "a"));
        assertThat(producers.lastForgotten()).isLessThan(id);

        producers.expire(0, any -> false);

        assertThat(producers.lastForgotten()).isEqualTo(id);
    }

    @Test
    void aLogOfTheFirstReleaseMayHaveForgottenAnyProducerThatExistedWhenItWasOpened() {
        LogState old = new LogState(Stored.Log.newBuilder()
                .setStartOffset(5)
                .setHighWatermark(5)
                .setEndOffset(5)
                .build());
        old.fillUnknownTimes(1_800_000_000_000L);

        assertThat(new LogState(old.toStored()).lastForgottenProducerId())
                .isGreaterThan(ProducerIdLayout.of(1_800_000_000, "ours", 1, 0))
                .isLessThan(ProducerIdLayout.of(1_800_000_060, "ours", 1, 0));
    }

    @Test
    void youngProducerThatBackDatesItsRecordsMayNotSkipABatchAfterAGap() {
        Instant now = Instant.parse("2030-01-02T00:00:00Z");
        long id = ProducerIdLayout.of(now.getEpochSecond(), "cluster", 1, 0);
        RecordBatch kept = sequenced(id, 0, 0, "stamped 1000");
        kept.assign(0, 0);
        producers.append(kept, 0, now.toEpochMilli());
        producers.append(BatchRewriter.gap(1, 2, 0), 0, now.toEpochMilli());
        producers.expire(now.minus(Duration.ofDays(1)).toEpochMilli(), any -> false);

        assertThat(errorOf(sequenced(id, 0, 2, "a"))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER);
    }

    private void append(RecordBatch batch) {
        batch.assign(endOffset, 0);
        producers.append(batch, highWatermark, 0);
        endOffset = batch.endOffset();
    }

    private ErrorCode errorOf(RecordBatch batch) {
        return ((SequenceCheck.Refused) producers.check(batch)).refusal().error();
    }
}
