package io.tideline.coordinator.transaction;

import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorStateMachine;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.wire.MalformedException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays one partition of the transaction topic for a new coordinator, and charges for the ids that it collects. */
final class TransactionLoader implements CoordinatorStateMachine.Loader {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionLoader.class);

    private final CoordinatorPartition partition;
    private final Consumer<Map<String, StoredTransaction>> onLoaded;
    private final Map<String, StoredTransaction> byId = new LinkedHashMap<>();
    private @Nullable MalformedException unreadable;

    TransactionLoader(CoordinatorPartition partition, Consumer<Map<String, StoredTransaction>> onLoaded) {
        this.partition = partition;
        this.onLoaded = onLoaded;
    }

    @Override
    public void restart() {
        byId.clear();
        unreadable = null;
    }

    @Override
    public void read(RecordBatch batch) {
        try {
            batch.forEachRecord(record -> StoredTransaction.read(record, this::replace));
        } catch (MalformedException cause) {
            unreadable = cause;
        }
    }

    @Override
    public void finish() {
        if (unreadable == null) {
            onLoaded.accept(byId);
        } else {
            // Skipping the record could abort a committed transaction, and stopping the node would stop each successor
            // too.
            LOG.error(
                    "The transactional ids in {} are unavailable while this node leads it, because {}",
                    partition.leader().log().name(),
                    unreadable.getMessage());
            partition.account().take(-partition.account().bytes());
        }
        byId.clear();
    }

    private void replace(String id, @Nullable StoredTransaction stored) {
        byId.compute(id, (same, earlier) -> {
            partition.account().take(bytesOf(id, stored) - bytesOf(id, earlier));
            return stored;
        });
    }

    private static long bytesOf(String id, @Nullable StoredTransaction stored) {
        return stored == null ? 0 : stored.state().heapBytes(id);
    }
}
