package io.tideline.log.cleaning;

import io.tideline.log.segment.Segment;
import io.tideline.log.state.CompactionState;
import io.tideline.log.store.IoThread;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.SegmentRewrite;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Carries out one log's {@link CompactionPlan} on one cleaner, in as many passes as its memory needs. A pass rewrites
 * the segments from the oldest on, merging small ones, and counts only once all are swapped in. Owned by the event
 * loop.
 */
final class Compaction {
    /** Told once. An empty failure means that the work is done, or that the log has moved on and it was given up. */
    interface Listener {
        void onEnded(Optional<IOException> failure);
    }

    private final LogStore store;
    private final ReplicaLog log;
    private final LogPolicy policy;
    private final CompactionPlan plan;
    private final IoThread cleaner;
    private final long budgetBytes;
    private final Listener listener;
    private final int revision;

    Compaction(
            LogStore store,
            ReplicaLog log,
            LogPolicy policy,
            CompactionPlan plan,
            IoThread cleaner,
            long budgetBytes,
            Listener listener) {
        this.store = store;
        this.log = log;
        this.policy = policy;
        this.plan = plan;
        this.cleaner = cleaner;
        this.budgetBytes = budgetBytes;
        this.listener = listener;
        this.revision = log.revision();
    }

    void start() {
        pass(plan.purgeBelow());
    }

    private void pass(long purgeBelow) {
        Invariant.check(
                plan.endOffset() <= log.state().lastStableOffset(), "compaction would pass the last stable offset");
        Invariant.check(
                purgeBelow <= log.state().bounds().purgeFloor(),
                "compaction would purge tombstones that another replica needs");
        List<Segment> segments = List.copyOf(log.state().segmentsBelow(plan.endOffset()));
        CompactionFilter filter = new CompactionFilter(
                log,
                cleaner.worker(),
                purgeBelow,
                budgetBytes,
                LatestOffsets.Hash.seeded(store.random().nextLong()));
        cleaner.worker()
                .attempt(
                        () -> filter.learn(segments),
                        reached -> new Pass(filter, runsOf(segments, reached).iterator(), reached, purgeBelow).next(),
                        this::fail);
    }

    /**
     * Groups adjacent segments that fit in one. Old records must not share one with much newer ones that keep them from
     * expiring.
     */
    private List<List<Segment>> runsOf(List<Segment> segments, long endOffset) {
        long spanMillis = policy.retention().orElse(Retention.FOR_EVER).millis() / 2;
        List<List<Segment>> runs = new ArrayList<>();
        List<Segment> run = new ArrayList<>();
        long runBytes = 0;
        for (Segment segment : segments) {
            if (segment.baseOffset() >= endOffset) {
                break;
            }
            runBytes += segment.sizeBytes();
            if (run.isEmpty()
                    || runBytes > policy.segments().bytes()
                    || segment.writtenMillis() - run.get(0).openedMillis() > spanMillis) {
                run = new ArrayList<>();
                runs.add(run);
                runBytes = segment.sizeBytes();
            }
            run.add(segment);
        }
        return runs;
    }

    private void fail(IOException failure) {
        // Damage is also what a file looks like that has been deleted meanwhile. The verification tells which.
        if (log.suspect(failure)) {
            listener.onEnded(Optional.empty());
        } else {
            listener.onEnded(Optional.of(failure).filter(unused -> log.isAt(revision)));
        }
    }

    private final class Pass {
        private final CompactionFilter filter;
        private final Iterator<List<Segment>> runs;
        private final long reached;
        private final long purgeBelow;

        Pass(CompactionFilter filter, Iterator<List<Segment>> runs, long reached, long purgeBelow) {
            this.filter = filter;
            this.runs = runs;
            this.reached = reached;
            this.purgeBelow = purgeBelow;
        }

        void next() {
            if (!log.isAt(revision)) {
                listener.onEnded(Optional.empty());
            } else if (runs.hasNext()) {
                rewrite(runs.next());
            } else {
                finish();
            }
        }

        private void rewrite(List<Segment> planned) {
            List<Segment> run = planned.stream().filter(this::isRetained).toList();
            if (run.isEmpty()) {
                next();
                return;
            }
            // Retention deletes the oldest segments, which are those that a pass begins with. The pass then goes on
            // without them, or it might never finish.
            Consumer<Runnable> ifNotTrimmed = otherwise -> {
                if (log.isAt(revision) && !isRetained(run.get(0))) {
                    rewrite(run);
                } else {
                    otherwise.run();
                }
            };
            Consumer<IOException> onFailure = failure -> ifNotTrimmed.accept(() -> fail(failure));
            Consumer<Boolean> onInstalled = swapped -> {
                if (swapped) {
                    next();
                } else {
                    ifNotTrimmed.accept(() -> listener.onEnded(Optional.empty()));
                }
            };
            SegmentRewrite rewrite = new SegmentRewrite(log, cleaner, run);
            rewrite.work(
                    draft -> {
                        boolean changes = run.size() > 1 || !filter.leavesUnchanged(run.get(0));
                        if (changes) {
                            filter.copy(run, draft);
                        }
                        return changes;
                    },
                    changes -> {
                        if (changes) {
                            rewrite.install(false, onInstalled, onFailure);
                        } else {
                            next();
                        }
                    },
                    onFailure);
        }

        private boolean isRetained(Segment segment) {
            return segment.baseOffset() >= log.state().firstStoredOffset();
        }

        private void finish() {
            log.setCleaned(log.state()
                    .cleaned()
                    .after(
                            reached,
                            purgeBelow,
                            new CompactionState.Tombstones(filter.tombstonesEnd(), store.stampMillis())));
            if (reached < plan.endOffset()) {
                pass(0);
            } else {
                listener.onEnded(Optional.empty());
            }
        }
    }
}
