package io.tideline.metadata.quorum;

import io.tideline.metadata.records.MetadataEntry;
import io.tideline.protocol.Invariant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's member of the metadata Raft group. Its methods are safe for any thread and, but for {@link #close},
 * return at once: whatever can wait on Ratis's locks or on the disk runs on the quorum's own thread.
 */
public final class Quorum implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Quorum.class);

    private static final long WATCH_MILLIS = 250;
    private static final int LEADERLESS_WATCHES_PER_REDIAL = 4;

    /** Survivors stand for election this far apart, so that they do not split the vote. */
    private static final long SUCCESSION_STAGGER_MILLIS = 200;

    /** Keeps a controller from spinning on a leader that refuses writes but has not stepped down yet. */
    private static final long FAILED_APPEND_PAUSE_MILLIS = 50;

    private static final long CLOSE_WAIT_SECONDS = 10;

    private final QuorumListener listener;
    private final LogLimits limits;
    private final ScheduledThreadPoolExecutor thread;
    private final ExecutorService redialler;
    private final CompletableFuture<Void> started = new CompletableFuture<>();

    // These belong to the quorum's thread.
    private QuorumConfig config;
    private @Nullable RatisServer server;
    private int leaderlessWatches;
    private volatile RaftRole role = RaftRole.NONE;

    Quorum(QuorumConfig config, QuorumListener listener, LogLimits limits) {
        this.config = config;
        this.listener = listener;
        this.limits = limits;
        // Both drop work that comes after closing, and the second a redial for which it has no room.
        this.thread = new ScheduledThreadPoolExecutor(
                1, daemon("tideline-quorum-" + config.nodeId()), new ThreadPoolExecutor.DiscardPolicy());
        this.thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        this.redialler = new ThreadPoolExecutor(
                0,
                1,
                5,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(8),
                daemon("tideline-redial-" + config.nodeId()),
                new ThreadPoolExecutor.DiscardPolicy());
        thread.execute(guarded(() -> {
            startServer();
            started.complete(null);
        }));
        thread.scheduleWithFixedDelay(withServer(this::watch), WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Starts in the background. A failure to start goes to the listener, like any later one. */
    public static Quorum start(QuorumConfig config, QuorumListener listener) {
        return new Quorum(config, listener, LogLimits.STANDARD);
    }

    public RaftRole role() {
        return role;
    }

    /** Completes once other voters can connect, and never if that fails. */
    public CompletableFuture<Void> started() {
        return started.copy();
    }

    /** Completes with true if the entry was applied. False means that it did nothing, or that it may yet commit. */
    public CompletableFuture<Boolean> append(MetadataEntry entry) {
        Invariant.check(
                entry.getSerializedSize() < RatisSettings.MAX_ENTRY_BYTES - 1024, "a metadata entry is too large");
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        thread.execute(withServer(running -> running.append(entry).whenComplete((applied, failure) -> {
            if (failure == null) {
                outcome.complete(applied);
            } else {
                LOG.debug("The fate of a metadata entry is unknown", failure);
                thread.schedule(() -> outcome.complete(false), FAILED_APPEND_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
            }
        })));
        return outcome;
    }

    /**
     * For the leader: takes the next step in adding a voter to the Raft group. {@code running} is whether it has
     * started Ratis.
     */
    public CompletableFuture<VoterJoinStep> addVoter(Voter voter, boolean running) {
        CompletableFuture<VoterJoinStep> next = new CompletableFuture<>();
        thread.execute(withServer(server -> {
            server.introduce(voter);
            next.complete(server.asLeader().addVoter(voter, running));
        }));
        return next;
    }

    /** For the leader: completes with whether it has committed that a node's voter is a member. */
    public CompletableFuture<Boolean> hasVoter(int nodeId) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        thread.execute(withServer(running -> answer.complete(running.asLeader().hasVoter(nodeId))));
        return answer;
    }

    /** For the leader: takes the next step in removing another node's voter, and completes with whether it is gone. */
    public CompletableFuture<Boolean> removeVoter(int nodeId) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        thread.execute(withServer(running -> answer.complete(running.asLeader().removeVoter(nodeId))));
        return answer;
    }

    /** A voter has been removed, and need not be dialled again. */
    public void voterLeft(int nodeId) {
        thread.execute(guarded(() -> config = config.among(config.voters().stream()
                .filter(voter -> voter.nodeId() != nodeId)
                .toList())));
    }

    /** For the leader: has another voter take over. */
    public void transferLeadership() {
        thread.execute(withServer(running -> running.asLeader().transferLeadership()));
    }

    /** Another voter has come up, perhaps at a new address or in place of an earlier one. */
    public void voterStarted(Voter voter) {
        thread.execute(withServer(running -> {
            if (config.voters().contains(voter)) {
                redialler.execute(guarded(() -> running.redial(voter)));
            } else if (!running.knowsElsewhere(voter)
                    && config.voters().stream()
                            .noneMatch(known -> known.peerId().equals(voter.peerId()))) {
                config = config.with(voter);
                running.introduce(voter);
            } else {
                // A running server cannot be told a peer's new address without a majority at the old ones.
                config = config.with(voter);
                stopServer();
                startServer();
            }
        }));
    }

    /** A voter's process is known to be gone. If it led, the others elect a successor without waiting to miss it. */
    public void voterGone(int nodeId) {
        thread.execute(guarded(() -> {
            long turn = config.voters().stream()
                    .filter(voter -> voter.nodeId() != nodeId && voter.nodeId() < config.nodeId())
                    .count();
            config.voter(nodeId)
                    .ifPresent(gone -> thread.schedule(
                            withServer(running -> running.campaignToReplace(gone)),
                            turn * SUCCESSION_STAGGER_MILLIS,
                            TimeUnit.MILLISECONDS));
        }));
    }

    /** Returns once the port and the files are free. Appends under way may never complete. */
    @Override
    public void close() {
        thread.execute(guarded(this::stopServer));
        thread.shutdown();
        redialler.shutdownNow();
        try {
            if (!thread.awaitTermination(CLOSE_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("Ratis has not stopped within {} s, and is left behind", CLOSE_WAIT_SECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void startServer() {
        RatisServer next = new RatisServer(config, listener);
        server = next;
        try {
            next.start(limits);
        } catch (RuntimeException failure) {
            stopServer();
            throw failure;
        }
    }

    private void stopServer() {
        RatisServer running = server;
        server = null;
        if (running != null) {
            try {
                running.close();
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
    }

    private void watch(RatisServer running) {
        running.checkAlive();
        role = running.raftRole();
        running.enableVoting();
        leaderlessWatches = running.hasLeader() ? 0 : leaderlessWatches + 1;
        if (leaderlessWatches == LEADERLESS_WATCHES_PER_REDIAL) {
            leaderlessWatches = 0;
            for (Voter voter : config.voters()) {
                if (voter.nodeId() != config.nodeId()) {
                    redialler.execute(guarded(() -> running.redial(voter)));
                }
            }
        }
    }

    private Runnable withServer(Consumer<RatisServer> task) {
        return guarded(() -> {
            if (server != null) {
                task.accept(server);
            }
        });
    }

    private Runnable guarded(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error failure) {
                listener.failed(failure);
            }
        };
    }

    private static ThreadFactory daemon(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
