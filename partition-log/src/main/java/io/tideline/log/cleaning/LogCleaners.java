package io.tideline.log.cleaning;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.state.CompactionState;
import io.tideline.log.store.IoThread;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shares a node's cleaner threads among the logs that are due for compaction, the dirtiest first. Owned by the event
 * loop.
 */
public final class LogCleaners {
    private static final Logger LOG = LoggerFactory.getLogger(LogCleaners.class);
    private static final int MAX_BACKOFF_ROUNDS = 64;

    /**
     * A log of a compacted topic.
     *
     * @param wantedOffset the offset up to which every replica must be compacted before the leader may drop tombstones
     */
    public record Candidate(ReplicaLog log, LogPolicy policy, long wantedOffset) {}

    /**
     * After a failure, which may have come at the end of much writing, a log is skipped for twice as many rounds as
     * last time.
     */
    private record Backoff(int rounds, int roundsLeft) {}

    private record Job(Candidate candidate, CompactionPlan plan, int revision) {}

    private final LogStore store;
    private final Predicate<ReplicaLog> isSuspect;
    private final long budgetBytesEach;
    private final Counter compactions;
    private final Counter failures;
    private final Queue<IoThread> idle;
    private final Queue<Job> waiting = new ArrayDeque<>();
    private final Set<ReplicaLog> taken = new HashSet<>();
    private final Map<ReplicaLog, Backoff> backoffs = new HashMap<>();

    /**
     * @param isSuspect whether a log may be damaged. Such a one is left alone until it is repaired.
     * @param budgetBytes the memory for keys, of all cleaners together
     */
    public LogCleaners(LogStore store, Predicate<ReplicaLog> isSuspect, long budgetBytes, MeterRegistry meters) {
        this.store = store;
        this.isSuspect = isSuspect;
        this.idle = new ArrayDeque<>(store.cleaners());
        this.budgetBytesEach = budgetBytes / idle.size();
        this.compactions = Counter.builder("tideline.compactions")
                .description("Compactions of a replica that were finished")
                .register(meters);
        this.failures = Counter.builder("tideline.compaction.failures")
                .description("Compactions that failed to write")
                .register(meters);
    }

    /** Takes on those of the logs that are due. One checkpoint serves all that need one first. */
    public void offer(List<Candidate> candidates, long nowMillis) {
        if (!backoffs.isEmpty()) {
            backoffs.keySet().retainAll(candidates.stream().map(Candidate::log).collect(Collectors.toSet()));
            backoffs.replaceAll((log, backoff) -> new Backoff(backoff.rounds(), Math.max(0, backoff.roundsLeft() - 1)));
        }
        List<Job> due = new ArrayList<>();
        for (Candidate candidate : candidates) {
            ReplicaLog log = candidate.log();
            Backoff backoff = backoffs.get(log);
            if (!taken.contains(log) && !isSuspect.test(log) && (backoff == null || backoff.roundsLeft() == 0)) {
                CompactionPlan.of(
                                log.state(),
                                candidate.policy().compaction().orElseThrow(),
                                candidate.wantedOffset(),
                                nowMillis)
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
                        .anyMatch(job ->
                                job.plan().endOffset() > job.candidate().log().checkpointedEnd())
                || candidates.stream().anyMatch(LogCleaners::holdsTombstonesBack)) {
            store.checkpoint(enqueue);
        } else {
            enqueue.run();
        }
    }

    /** Whether tombstones wait for a compaction that is done, but counts only once it is in a checkpoint. */
    private static boolean holdsTombstonesBack(Candidate candidate) {
        CompactionState cleaned = candidate.log().state().cleaned();
        return candidate.log().durableBounds().cleanedOffset()
                < Math.min(cleaned.offset(), Math.max(cleaned.tombstonesEnd(), candidate.wantedOffset()));
    }

    private void startNext() {
        while (!idle.isEmpty() && !waiting.isEmpty()) {
            Job job = waiting.remove();
            ReplicaLog log = job.candidate().log();
            if (log.isAt(job.revision()) && !isSuspect.test(log)) {
                IoThread cleaner = idle.remove();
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

    private void onEnded(Job job, IoThread cleaner, Optional<IOException> failure) {
        ReplicaLog log = job.candidate().log();
        if (failure.isPresent()) {
            failures.increment();
            Backoff last = backoffs.get(log);
            if (backoffs.isEmpty()) {
                LOG.warn(
                        "Cannot compact {}, and will try again: {}",
                        log.name(),
                        failure.get().toString());
            }
            int rounds = last == null ? 1 : Math.min(2 * last.rounds(), MAX_BACKOFF_ROUNDS);
            backoffs.put(log, new Backoff(rounds, rounds));
        } else if (log.state().cleaned().offset() >= job.plan().endOffset()) {
            compactions.increment();
            backoffs.remove(log);
        }

        taken.remove(log);
        idle.add(cleaner);
        startNext();
    }
}
