package io.tideline.log.replication;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.fake.TestClock;
import io.tideline.log.fake.TestStore;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The production store and replicas of one node, on a disk, a clock and a network that the test controls. */
final class TestNode implements ReplicationContext {
    static final long LAG_LIMIT_MILLIS = 2_000;

    /** A produce at acks=all, and what became of it. */
    static final class Write {
        AppendResult result;
        CommitOutcome outcome;

        long offset() {
            return ((AppendResult.Appended) result).baseOffset();
        }
    }

    private record Timer(long dueMillis, Runnable task) {}

    final int id;
    MemoryDisk disk = new MemoryDisk();
    final TaskQueue metadata = new TaskQueue();
    final List<Timer> timers = new ArrayList<>();
    /** Every report that this node has sent. Nobody acts on them. */
    final List<ReplicaReport.Kind> reports = new ArrayList<>();

    ToLeader.Superseded superseded;
    final TestClock clock = new TestClock();
    TestStore life;
    Replicas replicas;
    private PeerCalls calls;

    private final TestCluster cluster;
    private final Set<Long> ownEpochs = new HashSet<>();
    private PartitionId partition;

    TestNode(TestCluster cluster, int id) {
        this.cluster = cluster;
        this.id = id;
    }

    boolean isUp() {
        return life != null;
    }

    void start() {
        life = TestStore.open(disk, cluster.random);
        life.nowMillis = cluster.wallMillis();
        replicas = new Replicas(
                new ReplicaConfig(
                        id,
                        Duration.ofMillis(cluster.lagLimitMillis),
                        Duration.ofMinutes(1),
                        Duration.ofMillis(250),
                        Duration.ofMillis(500),
                        1 << 20,
                        Duration.ofDays(1)),
                life.store,
                this,
                life.meters);
        calls = new PeerCalls(id, this, () -> cluster.version, replicas::send);
        replicas.start();
        register();
    }

    void register() {
        ownEpochs.add(cluster.controller.register(id));
    }

    /** Ends the process and loses what it had not synced. The controller is not told. */
    void losePower() {
        cluster.network.onCrash(this);
        life = null;
        replicas = null;
        timers.clear();
        metadata.clear();
        ownEpochs.clear();
        disk.cutPower(cluster.random);
    }

    void learn(ScriptedController.Metadata update) {
        if (!isUp()) {
            return;
        }
        metadata.execute(() -> {
            Map<Integer, Long> live = new HashMap<>(update.view().liveNodeEpochs());
            if (!ownEpochs.contains(live.get(id))) {
                live.remove(id);
            }
            partition = update.assignment().name().partition();
            Set<PartitionId> removed = new HashSet<>(replicas.hosted());
            removed.remove(partition);
            replicas.apply(
                    new ClusterView(update.view().version(), live, update.view().stopping()),
                    List.of(update.assignment()),
                    removed);
        });
    }

    Leader leader() {
        return isUp() && partition != null ? replicas.leader(partition) : null;
    }

    ReplicaLog log() {
        return life.onlyLog();
    }

    long highWatermark() {
        return log().state().highWatermark();
    }

    List<String> values() {
        return life.values(log());
    }

    List<String> entries() {
        return life.entries(log());
    }

    long startOffset() {
        return log().state().startOffset();
    }

    Write write(String value) {
        return write(Batches.of(value));
    }

    Write write(RecordBatch batch) {
        Write write = new Write();
        write.result = leader().append(batch, true);
        if (write.result instanceof AppendResult.Appended appended) {
            leader().awaitCommit(appended.endOffset(), outcome -> write.outcome = outcome);
        }
        cluster.settle();
        return write;
    }

    void fireTimers(long nowMillis) {
        if (isUp()) {
            life.nowMillis = cluster.wallMillis();
        }
        List<Timer> due =
                timers.stream().filter(timer -> timer.dueMillis() <= nowMillis).toList();
        timers.removeIf(timer -> timer.dueMillis() <= nowMillis);
        due.forEach(timer -> execute(timer.task()));
        if (isUp() && nowMillis % Replicas.TICK_MILLIS == 0) {
            execute(replicas::tick);
        }
    }

    @Override
    public PeerCalls calls() {
        return calls;
    }

    @Override
    public NodeClock clock() {
        return clock;
    }

    @Override
    public void execute(Runnable task) {
        life.loop.execute(task);
    }

    @Override
    public void schedule(Runnable task, long delayMillis) {
        timers.add(new Timer(cluster.nowMillis + delayMillis, task));
    }

    @Override
    public void propose(long ownNodeEpoch, List<IsrProposal> changes) {
        for (IsrProposal change : changes) {
            cluster.proposals.add(change);
            cluster.toController.execute(() -> cluster.controller.decide(change));
        }
    }

    @Override
    public void report(long ownNodeEpoch, List<ReplicaReport> sent) {
        // The script gives the partition its first leader only after the nodes have started.
        sent.stream().filter(report -> report.leaderEpoch() >= 0).forEach(report -> reports.add(report.kind()));
    }

    @Override
    public void onSuperseded(ToLeader.Superseded news) {
        superseded = news;
    }

    @Override
    public Dialing dial(int leaderNode, long ownNodeEpoch, LeaderSession session) {
        return cluster.network.dial(this, cluster.node(leaderNode), ownNodeEpoch, session);
    }
}
