package io.tideline.log.store;

import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.Truncation;
import io.tideline.log.state.CompactionState;
import io.tideline.log.state.LogBounds;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.nio.ByteBuffer;

/** The journal's entries, one for each way in which a log can change. {@link LogRecovery} reads them back. */
final class JournalEntries {
    private static final ByteBuffer NO_PAYLOAD = ByteBuffer.allocate(0);

    private JournalEntries() {}

    static JournalEntry create(long replica, ReplicaName name) {
        return entry(to(replica).setCreate(name.toStored()), NO_PAYLOAD);
    }

    static JournalEntry append(
            long replica, RecordBatch batch, boolean startsSegment, long highWatermark, long nowMillis) {
        Stored.Append.Builder append = Stored.Append.newBuilder()
                .setStartsSegment(startsSegment)
                .setHighWatermark(highWatermark)
                .setTimeMillis(nowMillis);
        return entry(to(replica).setAppend(append), batch.bytes().nioBuffer());
    }

    static JournalEntry truncate(long replica, Truncation truncation) {
        Stored.Truncate.Builder truncate = Stored.Truncate.newBuilder()
                .setEndOffset(truncation.endOffset())
                .setKept(LogState.toStored(truncation.kept()))
                .setPartialBlock(truncation.partialBlock());
        return entry(to(replica).setTruncate(truncate), NO_PAYLOAD);
    }

    static Truncation truncationOf(Stored.Truncate truncate) {
        return new Truncation(
                LogState.fromStored(truncate.getKept(), truncate.getEndOffset()), truncate.getPartialBlock());
    }

    static JournalEntry roll(long replica) {
        return entry(to(replica).setRoll(Stored.Roll.getDefaultInstance()), NO_PAYLOAD);
    }

    static JournalEntry trim(long replica, LogBounds bounds) {
        Stored.Trim.Builder trim =
                Stored.Trim.newBuilder().setStartOffset(bounds.startOffset()).setPurgeFloor(bounds.purgeFloor());
        return entry(to(replica).setTrim(trim), NO_PAYLOAD);
    }

    static JournalEntry reset(long replica, Stored.Log log) {
        return entry(to(replica).setReset(log), NO_PAYLOAD);
    }

    static JournalEntry swap(long replica, long fromOffset, Segment segment, boolean dirty) {
        Stored.Swap.Builder swap = Stored.Swap.newBuilder()
                .setFromOffset(fromOffset)
                .setEndOffset(segment.endOffset())
                .setSegment(LogState.toStored(segment))
                .setDirty(dirty);
        return entry(to(replica).setSwap(swap), NO_PAYLOAD);
    }

    static JournalEntry cleaned(long replica, CompactionState cleaned) {
        return entry(to(replica).setCleaned(cleaned.toStored()), NO_PAYLOAD);
    }

    static JournalEntry highWatermark(long replica, long offset) {
        return entry(to(replica).setHighWatermark(offset), NO_PAYLOAD);
    }

    static JournalEntry producers(long replica, Stored.ProducerPage page) {
        return entry(to(replica).setProducers(page), NO_PAYLOAD);
    }

    static JournalEntry delete(long replica) {
        return entry(to(replica).setDelete(Stored.Delete.getDefaultInstance()), NO_PAYLOAD);
    }

    private static Stored.Change.Builder to(long replica) {
        return Stored.Change.newBuilder().setReplica(replica);
    }

    private static JournalEntry entry(Stored.Change.Builder change, ByteBuffer payload) {
        return new JournalEntry(ByteBuffer.wrap(change.build().toByteArray()), payload);
    }
}
