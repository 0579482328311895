package io.tideline.coordinator.transaction;

import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.RecordFormat;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One transactional id's record in the transaction topic.
 *
 * @param firstUseMillis when the id was made, or {@link UsageHistory#RETURNED_MILLIS}
 */
record StoredTransaction(TransactionMetadata state, long firstUseMillis) {
    private static final int FIRST_VERSION_WITH_FIRST_USE = 1001;

    /** A null {@code stored} makes a tombstone. */
    static RecordBatch toBatch(String id, @Nullable StoredTransaction stored, long nowMillis, ClusterVersion version) {
        return new RecordBatchBuilder()
                .add(
                        nowMillis,
                        Versioned.write(0, out -> out.writeString(id)),
                        stored == null ? null : RecordFormat.TRANSACTION_STATE.write(version, stored::write))
                .build();
    }

    /** Throws {@link MalformedException} for a record that no coordinator wrote. */
    static void read(BatchRecord record, BiConsumer<String, @Nullable StoredTransaction> reader) {
        String id = Versioned.open(ByteBuffer.wrap(Objects.requireNonNullElse(record.key(), new byte[0])))
                .readString();
        if (record.value() == null) {
            reader.accept(id, null);
            return;
        }
        MessageReader in = RecordFormat.TRANSACTION_STATE.open(record.value());
        reader.accept(
                id,
                new StoredTransaction(
                        TransactionMetadata.read(in),
                        in.version() >= FIRST_VERSION_WITH_FIRST_USE ? in.readInt64() : UsageHistory.RETURNED_MILLIS));
    }

    private void write(MessageWriter out) {
        state.write(out);
        if (out.version() >= FIRST_VERSION_WITH_FIRST_USE) {
            out.writeInt64(firstUseMillis);
        }
    }
}
