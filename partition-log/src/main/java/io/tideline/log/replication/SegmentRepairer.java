package io.tideline.log.replication;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.SegmentVerification;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Verifies the segments that may be damaged, one at a time, and writes other replicas' batches over the bad ones.
 * Nothing is truncated or deleted, so replicas that are all damaged, in different places, can still repair each other.
 */
final class SegmentRepairer {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentRepairer.class);
    private static final int COPY_BYTES = 1 << 20;
    private static final long ANSWER_TIMEOUT_MILLIS = 3_000;
    private static final long FIRST_BACKOFF_MILLIS = 250;
    private static final long MAX_BACKOFF_MILLIS = 8_000;

    /** The node's replicas, as far as repairing needs them. */
    interface Host {

        /** The connections to other replicas of a partition. */
        List<Consumer<RepairMessage>> peersOf(PartitionId partition);

        /** Damage has been found in a log, or one of its verifications has ended. */
        void onFinding(PartitionId partition);
    }

    private static final class Job {
        final SegmentVerification verification;
        boolean damaged;
        long backoffMillis = FIRST_BACKOFF_MILLIS;
        long dueMillis;
        long repairedOffset = -1;

        Job(SegmentVerification verification) {
            this.verification = verification;
        }

        PartitionId partition() {
            return verification.log().name().partition();
        }
    }

    private record CopyRequest(Job job, Iterator<Consumer<RepairMessage>> peersLeft, long askedMillis) {}

    private final LogStore store;
    private final Host host;
    private final Counter repairs;
    private final Map<ReplicaLog, Map<Long, Job>> jobs = new HashMap<>();
    private final Queue<Job> ready = new ArrayDeque<>();
    private final List<Job> backingOff = new ArrayList<>();
    private final AtomicLong damagedSegments = new AtomicLong();
    private @Nullable CopyRequest pendingRequest;
    private boolean busy;
    private long nowMillis;

    SegmentRepairer(LogStore store, Host host, MeterRegistry meters) {
        this.store = store;
        this.host = host;
        this.repairs = Counter.builder("tideline.segment.repairs")
                .description("Damaged segments that were repaired")
                .register(meters);
        Gauge.builder("tideline.segments.damaged", damagedSegments::get)
                .description("Segments with bad batches that have not been repaired")
                .register(meters);
    }

    void suspect(SegmentVerification verification) {
        Job job = new Job(verification);
        Job earlier = jobs.computeIfAbsent(verification.log(), log -> new HashMap<>())
                .putIfAbsent(verification.baseOffset(), job);
        if (earlier == null) {
            ready.add(job);
            startNext();
        } else {
            earlier.verification.absorb(verification);
        }
    }

    boolean isDamaged(ReplicaLog log) {
        return jobs.getOrDefault(log, Map.of()).values().stream().anyMatch(job -> job.damaged);
    }

    boolean isSuspect(ReplicaLog log) {
        return jobs.containsKey(log);
    }

    void tick(long elapsedMillis) {
        nowMillis += elapsedMillis;
        backingOff.removeIf(job -> job.dueMillis <= nowMillis && ready.add(job));
        if (pendingRequest != null && nowMillis - pendingRequest.askedMillis() > ANSWER_TIMEOUT_MILLIS) {
            ask(pendingRequest.job(), pendingRequest.peersLeft());
        }
        startNext();
    }

    /** Any bytes in the message remain the caller's. */
    void receive(RepairMessage message, Consumer<RepairMessage> reply) {
        CopyRequest open = pendingRequest;
        if (message instanceof RepairMessage.Wanted wanted) {
            serve(wanted, reply);
        } else if (message instanceof RepairMessage.Copy copy
                && open != null
                && copy.partition().equals(open.job().partition())
                && copy.offset() == open.job().verification.offset()) {
            pendingRequest = null;
            open.job().repairedOffset = copy.offset();
            if (!open.job().verification.repair(copy.bytes(), () -> step(open.job()))) {
                ask(open.job(), open.peersLeft());
            }
        }
    }

    private void serve(RepairMessage.Wanted wanted, Consumer<RepairMessage> reply) {
        PartitionId partition = wanted.partition();
        long offset = wanted.offset();
        Consumer<ByteBuf> answer = bytes -> reply.accept(new RepairMessage.Copy(partition, offset, bytes));
        ReplicaLog log = store.log(partition).orElse(null);
        if (log == null
                || offset < log.state().firstStoredOffset()
                || offset >= log.state().endOffset()
                || (offset < wanted.purgeFloor() && log.state().bounds().fallsShortOf(wanted.purgeFloor()))) {
            answer.accept(Unpooled.EMPTY_BUFFER);
            return;
        }
        ReadRange range =
                new ReadRange(offset, log.state().endOffset(), COPY_BYTES, true).markingAborted(wanted.thinned());
        long stableOffset = log.state().lastStableOffset();
        Consumer<Records> give =
                records -> answer.accept(wanted.thinned() ? settled(records, stableOffset) : records.bytes());
        if (log.isInMemory(offset)) {
            give.accept(log.readMemory(range));
        } else {
            log.readDisk(range, give, failure -> answer.accept(Unpooled.EMPTY_BUFFER));
        }
    }

    /**
     * Removes the aborted records, for a replica that may have copied these after compaction, and so never have learnt
     * which were aborted.
     */
    private static ByteBuf settled(Records records, long stableOffset) {
        ByteBuf batches = records.bytes();
        ByteBuf settled = Unpooled.buffer(batches.readableBytes());
        for (RecordBatch batch : RecordBatch.split(batches)) {
            boolean isTransactionalData = batch.isTransactional() && !batch.isControl();
            if (isTransactionalData && batch.endOffset() > stableOffset) {
                break;
            }
            settled.writeBytes((isTransactionalData
                            ? BatchRewriter.settled(BatchRewriter.retain(batch, record -> !records.isAborted(batch)))
                            : batch)
                    .bytes()
                    .slice());
        }
        batches.release();
        return settled;
    }

    private void startNext() {
        if (!busy && !ready.isEmpty()) {
            busy = true;
            step(ready.remove());
        }
    }

    private void step(Job job) {
        job.verification.step(finding -> {
            switch (finding) {
                case GOOD_SO_FAR -> step(job);
                case DONE -> finish(job);
                case NO_VERDICT -> backOff(job);
                case DAMAGED -> {
                    confirm(job);
                    // A copy needs space, and one that did not help last time is not worth fetching again at once.
                    if (store.isFull() || job.repairedOffset == job.verification.offset()) {
                        backOff(job);
                    } else {
                        ask(job, host.peersOf(job.partition()).iterator());
                    }
                }
            }
        });
    }

    private void confirm(Job job) {
        if (!job.damaged) {
            job.damaged = true;
            damagedSegments.incrementAndGet();
            LOG.warn(
                    "{} is damaged at offset {}; asking its other replicas for a good copy",
                    job.verification.log().name(),
                    job.verification.offset());
            host.onFinding(job.partition());
        }
    }

    private void ask(Job job, Iterator<Consumer<RepairMessage>> peers) {
        if (peers.hasNext()) {
            pendingRequest = new CopyRequest(job, peers, nowMillis);
            peers.next()
                    .accept(new RepairMessage.Wanted(
                            job.partition(),
                            job.verification.offset(),
                            job.verification.log().state().bounds().purgeFloor(),
                            job.verification.isThinned()));
            return;
        }
        pendingRequest = null;
        if (job.backoffMillis == MAX_BACKOFF_MILLIS / 2) {
            LOG.error(
                    "No replica within reach has a good copy of {} at offset {}. Reads there fail until one has, and the files are kept",
                    job.verification.log().name(),
                    job.verification.offset());
        }
        backOff(job);
    }

    private void backOff(Job job) {
        job.repairedOffset = -1;
        job.dueMillis = nowMillis + job.backoffMillis;
        job.backoffMillis = Math.min(2 * job.backoffMillis, MAX_BACKOFF_MILLIS);
        backingOff.add(job);
        busy = false;
        startNext();
    }

    private void finish(Job job) {
        ReplicaLog log = job.verification.log();
        Map<Long, Job> ofLog = Objects.requireNonNull(jobs.get(log));
        ofLog.remove(job.verification.baseOffset());
        if (ofLog.isEmpty()) {
            jobs.remove(log);
        }
        if (job.damaged) {
            damagedSegments.decrementAndGet();
            repairs.increment();
            LOG.info(
                    "The segment of {} from offset {} is no longer damaged", log.name(), job.verification.baseOffset());
        }
        host.onFinding(job.partition());
        busy = false;
        startNext();
    }
}
