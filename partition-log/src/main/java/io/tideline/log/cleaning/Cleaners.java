package io.tideline.log.cleaning;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.store.Lane;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shares a node's cleaner threads among the logs that are due for compaction, the dirtiest first. Owned by the event loop. */
public final class Cleaners {
    private static final Logger LOG = LoggerFactory.getLogger(Cleaners.class);

    /**
     * A log of a compacted topic.
     *
     * @param wantedOffset how far the leader's tombstones need this replica to have been compacted
     */
    public record Candidate(ReplicaLog log, LogPolicy policy, long wantedOffset) {}

    private record Job(Candidate candidate, Plan plan, int revision) {}

    private final LogStore store;
    private final Predicate<ReplicaLog> isSuspect;
    private final long budgetBytesEach;
    private final Counter compactions;
    private final Counter failures;
    private final Queue<Lane> idle;
    private final Queue<Job> waiting = new ArrayDeque<>();
    private final Set<ReplicaLog> taken = new HashSet<>();
    private boolean failing;

    /**
     * @param isSuspect whether a log may be damaged. Such a one is left alone until it is mended.
     * @param budgetBytes the memory for keys, of all cleaners together
     */
    public Cleaners(LogStore store, Predicate<ReplicaLog> isSuspect, long budgetBytes, MeterRegistry meters) {
        this.store = store;
        this.isSuspect = isSuspect;
        this.idle = new ArrayDeque<>(store.cleaners());
        this.budgetBytesEach = budgetBytes / idle.size();
        this.compactions = meters.counter("tideline.compactions");
        this.failures = meters.counter("tideline.compaction.failures");
    }

    /** Takes on those of the logs that are due. One checkpoint serves all that need one first. */
    public void offer(List<Candidate> candidates) {
        List<Job> due = new ArrayList<>();
        for (Candidate candidate : candidates) {
            ReplicaLog log = candidate.log();
            if (!taken.contains(log) && !isSuspect.test(log)) {
                Plan.of(
                                log.state(),
                                candidate.policy().compaction().orElseThrow(),
                                candidate.wantedOffset(),
                                store.nowMillis())
                        .ifPresent(plan -> {
                            due.add(new Job(candidate, plan, log.revision()));
                            taken.add(log);
                        });
            }
        }
        due.sort(Comparator.comparingDouble(job -> -job.plan().dirtyRatio()));
        Runnable enqueue = () -> {
            waiting.addAll(due);
            startNext();
        };
        if (due.stream()
                .anyMatch(job -> job.plan().endOffset() > job.candidate().log().checkpointedEnd())) {
            store.checkpoint(enqueue);
        } else {
            enqueue.run();
        }
    }

    private void startNext() {
        while (!idle.isEmpty() && !waiting.isEmpty()) {
            Job job = waiting.remove();
            ReplicaLog log = job.candidate().log();
            if (log.isAt(job.revision()) && !isSuspect.test(log)) {
                Lane cleaner = idle.remove();
                new Compaction(
                                store,
                                log,
                                job.candidate().policy(),
                                job.plan(),
                                cleaner,
                                budgetBytesEach,
                                failure -> onEnded(job, cleaner, failure))
                        .start();
            } else {
                taken.remove(log);
            }
        }
    }

    private void onEnded(Job job, Lane cleaner, Optional<IOException> failure) {
        ReplicaLog log = job.candidate().log();
        if (failure.isPresent()) {
            failures.increment();
            if (!failing) {
                LOG.warn(
                        "Cannot compact {}, and will try again: {}",
                        log.name(),
                        failure.get().toString());
            }
        } else if (log.state().cleaned().offset() >= job.plan().endOffset()) {
            compactions.increment();
        }
        failing = failure.isPresent();
        taken.remove(log);
        idle.add(cleaner);
        startNext();
    }
}
