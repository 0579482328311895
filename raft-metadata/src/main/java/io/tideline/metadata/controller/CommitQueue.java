package io.tideline.metadata.controller;

import com.google.protobuf.CodedOutputStream;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns requests into log entries, one entry at a time.
 *
 * <p>A request is decided only when the entry before it has committed, from the committed image and the decisions that
 * share its entry. So there is no speculative state to roll back, and an entry's base version always names an image that
 * every voter agrees on. Where an entry fails, its requests are decided again; all of them are safe to repeat.
 */
final class CommitQueue {
    private final ThreadOwner thread = new ThreadOwner("the controller's commit queue");
    private final MetadataLog log;
    private final int entryBytes;
    private final long termId;
    private final Deque<Request<?>> waiting = new ArrayDeque<>();

    /** The requests being committed, the replies they will get, and their records that are not yet in an entry. */
    private final List<Request<?>> decided = new ArrayList<>();

    private final List<Runnable> replies = new ArrayList<>();
    private final Deque<MetadataRecord> unwritten = new ArrayDeque<>();

    private boolean busy;
    private boolean closed;
    private long committedEntries;

    /** Whether the last entry may have been a piece of a decision whose other pieces will never come. */
    private boolean unsettled = true;

    /** An entry grows past {@code entryBytes} only to hold one record that is larger. */
    CommitQueue(MetadataLog log, long termId, int entryBytes) {
        this.termId = termId;
        this.log = log;
        this.entryBytes = entryBytes;
    }

    int size() {
        return waiting.size() + decided.size();
    }

    long progress() {
        thread.check();
        return busy ? committedEntries : StallClock.IDLE;
    }

    /** Asks for a decision that someone waits on. Even one with no records commits before it is answered. */
    <R> void ask(Function<ClusterImage, Decision<R>> decide, CompletableFuture<R> reply) {
        thread.check();
        if (closed) {
            reply.cancel(false);
            return;
        }
        waiting.add(new Request<>(decide, reply));
        advance();
    }

    /** Asks for a change that has no reply, and costs no entry if it has no records. */
    void tell(Function<ClusterImage, List<MetadataRecord>> decide) {
        thread.check();
        if (!closed) {
            waiting.add(new Request<>(image -> new Decision<>(decide.apply(image), true), null));
            advance();
        }
    }

    /** Starts the next entry, unless one is under way or there is nothing to write. */
    void advance() {
        thread.check();
        if (busy || closed) {
            return;
        }
        ClusterImage committed = log.image();
        decideWaiting(committed);
        if (unwritten.isEmpty() && replies.isEmpty()) {
            decided.clear();
        } else {
            busy = true;
            writeNextPiece(committed.history().point(), committed.clusterVersion());
        }
    }

    void close() {
        thread.check();
        closed = true;
        List<Request<?>> abandoned = new ArrayList<>(decided);
        abandoned.addAll(waiting);
        decided.clear();
        waiting.clear();
        abandoned.forEach(Request::cancel);
    }

    private void decideWaiting(ClusterImage committed) {
        if (unsettled) {
            unsettled = false;
            unwritten.addAll(Elections.settleAll(committed));
            if (!unwritten.isEmpty()) {
                return;
            }
        }
        ClusterImage image = committed;
        long bytes = 0;
        while (!waiting.isEmpty() && bytes < entryBytes) {
            Request<?> request = waiting.remove();
            decided.add(request);
            for (MetadataRecord record : request.decideOn(image, replies)) {
                unwritten.add(record);
                bytes += sizeOf(record);
                if (!waiting.isEmpty()) {
                    image = image.with(record);
                }
            }
        }
    }

    private void writeNextPiece(TermHistory.Point base, ClusterVersion before) {
        MetadataEntry.Builder entry =
                MetadataEntry.newBuilder().setBaseVersion(base.version()).setBaseTermId(base.termId());
        ClusterVersion version = before;
        long bytes = 0;
        while (!unwritten.isEmpty() && (bytes == 0 || bytes + sizeOf(unwritten.element()) <= entryBytes)) {
            bytes += sizeOf(unwritten.element());
            MetadataRecord record = unwritten.remove();
            if (record.hasClusterVersion()) {
                version = ClusterVersion.ofLevel(record.getClusterVersion().getLevel())
                        .orElseThrow();
            }
            SchemaVersions.check(record, version);
            entry.addRecords(record);
        }
        ClusterVersion after = version;
        TermHistory.Point reached = new TermHistory.Point(
                base.version() + 1, after.has(Feature.METADATA_HISTORY) ? termId : TermHistory.NO_TERM);
        log.append(
                entry.setFormat(after.level()).setTermId(reached.termId()).build(),
                applied -> written(reached, after, applied));
    }

    private void written(TermHistory.Point reached, ClusterVersion version, boolean applied) {
        thread.check();
        if (closed) {
            return;
        }
        Invariant.check(busy, "the metadata log answered for an entry that is not under way");
        committedEntries += applied ? 1 : 0;
        if (applied && !unwritten.isEmpty()) {
            Invariant.check(
                    log.image().version() >= reached.version(),
                    "the image lacks a piece of a decision that has committed");
            writeNextPiece(reached, version);
            return;
        }
        List<Runnable> due = applied ? List.copyOf(replies) : List.of();
        if (!applied) {
            unsettled = true;
            for (int i = decided.size() - 1; i >= 0; i--) {
                waiting.addFirst(decided.get(i));
            }
        }
        decided.clear();
        replies.clear();
        unwritten.clear();
        due.forEach(Runnable::run);
        busy = false;
        advance();
    }

    private static int sizeOf(MetadataRecord record) {
        return CodedOutputStream.computeMessageSize(MetadataEntry.RECORDS_FIELD_NUMBER, record);
    }

    private record Request<R>(
            Function<ClusterImage, Decision<R>> decide,
            @Nullable CompletableFuture<R> reply) {
        List<MetadataRecord> decideOn(ClusterImage image, List<Runnable> replies) {
            Decision<R> decision = decide.apply(image);
            CompletableFuture<R> caller = reply;
            if (caller != null) {
                replies.add(() -> caller.complete(decision.reply()));
            }
            return decision.records();
        }

        void cancel() {
            if (reply != null) {
                reply.cancel(false);
            }
        }
    }
}
