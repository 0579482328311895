package io.tideline.coordinator.memory;

import io.tideline.log.replication.LogReplay;
import io.tideline.protocol.record.RecordBatch;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads a coordinator's partition within the memory limit. If it does not fit, this drops what has been read, and
 * retries later.
 */
final class BoundedReplay implements LogReplay.Reader {
    private static final Logger LOG = LoggerFactory.getLogger(BoundedReplay.class);

    /** Compaction can make a partition fit even though no memory has been freed. */
    private static final long RETRY_MILLIS = 60_000;

    private final HeapShare share;
    private final MemoryAccount account;
    private final LogReplay.Reader reader;
    private final LongSupplier bytesToFinish;

    /** A lower bound on what the partition needs. It is zero unless the last attempt ran out of memory. */
    private long neededBytes;

    private boolean isReading;
    private long waitedMillis;

    BoundedReplay(HeapShare share, MemoryAccount account, LogReplay.Reader reader, LongSupplier bytesToFinish) {
        this.share = share;
        this.account = account;
        this.reader = reader;
        this.bytesToFinish = bytesToFinish;
    }

    void start() {
        isReading = true;
        neededBytes = 0;
        waitedMillis = 0;
        new LogReplay(account.leader, share.schedule, this).step();
    }

    boolean isWaiting() {
        return neededBytes > 0;
    }

    void review(long elapsedMillis) {
        if (isWaiting() && !isReading) {
            waitedMillis += elapsedMillis;
            if (waitedMillis >= RETRY_MILLIS || share.mayLoad(account, neededBytes)) {
                start();
            }
        }
    }

    @Override
    public void restart() {
        reader.restart();
        account.take(-account.bytes());
    }

    @Override
    public void read(RecordBatch batch) {
        if (!isWaiting()) {
            reader.read(batch);
            giveUpUnlessRoomFor(0);
        }
    }

    @Override
    public void finish() {
        isReading = false;
        if (!isWaiting()) {
            giveUpUnlessRoomFor(bytesToFinish.getAsLong());
        }
        if (isWaiting()) {
            LOG.warn(
                    "The {} in {} are unavailable, because this node leads it in another's place and has no memory for them. Bring its preferred leader back, or give this node more heap",
                    share.contents,
                    account.leader.log().name());
        } else {
            reader.finish();
        }
    }

    private void giveUpUnlessRoomFor(long moreBytes) {
        if (account.bytes() + moreBytes > 0 && !share.mayLoad(account, moreBytes)) {
            neededBytes = account.bytes() + moreBytes;
            restart();
        }
    }
}
