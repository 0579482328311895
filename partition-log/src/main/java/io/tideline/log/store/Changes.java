package io.tideline.log.store;

import io.tideline.log.format.Stored;
import io.tideline.log.journal.JournalEntry;
import io.tideline.log.segment.Cut;
import io.tideline.log.state.LogState;
import io.tideline.protocol.record.RecordBatch;
import java.nio.ByteBuffer;

/** The journal's entries, one for each way in which a log can change. {@link Recovery} reads them back. */
final class Changes {
    private static final ByteBuffer NO_PAYLOAD = ByteBuffer.allocate(0);

    private Changes() {}

    static JournalEntry create(long replica, ReplicaName name) {
        return entry(to(replica).setCreate(name.toStored()), NO_PAYLOAD);
    }

    static JournalEntry append(long replica, RecordBatch batch, boolean startsSegment, long highWatermark) {
        Stored.Append.Builder append =
                Stored.Append.newBuilder().setStartsSegment(startsSegment).setHighWatermark(highWatermark);
        return entry(to(replica).setAppend(append), batch.bytes().nioBuffer());
    }

    static JournalEntry truncate(long replica, Cut cut) {
        Stored.Truncate.Builder truncate = Stored.Truncate.newBuilder()
                .setEndOffset(cut.endOffset())
                .setKept(LogState.toStored(cut.kept()))
                .setPartialBlock(cut.partialBlock());
        return entry(to(replica).setTruncate(truncate), NO_PAYLOAD);
    }

    static Cut cutOf(Stored.Truncate truncate) {
        return new Cut(truncate.getEndOffset(), LogState.fromStored(truncate.getKept()), truncate.getPartialBlock());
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
