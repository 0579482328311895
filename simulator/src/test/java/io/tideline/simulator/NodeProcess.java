package io.tideline.simulator;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.tideline.broker.control.session.ControllerLink;
import io.tideline.broker.control.session.ImageListener;
import io.tideline.broker.partition.ClockWatch;
import io.tideline.broker.partition.ReplicaAssignments;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.transaction.TransactionConfig;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.NodeClock;
import io.tideline.log.replication.ReplicaConfig;
import io.tideline.log.replication.Replicas;
import io.tideline.log.replication.ReplicationContext;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.shard.LocalShard;
import io.tideline.log.shard.Shard;
import io.tideline.log.shard.ShardContext;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.StoreConfig;
import io.tideline.log.store.StoreThreads;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/**
 * One process of a node, from its start to its end: the production store, replicas, coordinators and request handlers,
 * on simulated threads.
 */
final class NodeProcess implements ReplicationContext, ShardContext, CoordinatorContext, ImageListener {
    /** Small, so that the journal wraps, the tail evicts and checkpoints overlap many times in a run. */
    private static final StoreConfig STORE = new StoreConfig(256 << 10, 32 << 10, 8 << 10, 2 << 20, 25 << 10, 0);

    /** Sessions and rebalances are short, and offsets would expire at once if their records did not hold them. */
    private static final GroupConfig GROUPS = new GroupConfig(
            Duration.ofSeconds(1),
            Duration.ofSeconds(10),
            Duration.ofMillis(100),
            ConsumerGroupClients.SESSION_TIMEOUT,
            Duration.ofSeconds(1),
            10,
            10,
            100,
            1 << 20,
            Duration.ofMillis(1),
            Duration.ofSeconds(2));

    final Host host;
    final UUID incarnation;
    final ClusterClock clock;
    final SerialExecutor loop;
    final SerialExecutor controlLoop;
    final LogStore store;
    final Replicas replicas;
    final NodeControl control;
    final GroupCoordinators groups;
    final TransactionCoordinators transactions;
    final RequestHandlers handlers;
    /** From SIGTERM on, though the stop comes only after the handovers. */
    boolean isSignalled;

    private final World world;
    private final PeerCalls calls;
    private final SerialExecutor folderThread;
    private final ClockWatch clockWatch;
    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final List<SerialExecutor> threads = new ArrayList<>();
    private boolean stopping;
    private boolean hasImage;

    NodeProcess(World world, Host host, UUID incarnation) throws IOException {
        this.world = world;
        this.host = host;
        this.incarnation = incarnation;
        this.clock = new ClusterClock(() -> world.wallMillis() + host.clockErrorMillis, world.clock::nowMillis);
        this.loop = thread(() -> world.random.nextInt(60), () -> host.paused, () -> world.invariants.check(this));
        this.controlLoop = thread(() -> world.random.nextInt(60), () -> host.paused, () -> {});
        this.folderThread = diskThread();
        // With nothing registered in it, a composite registry records nothing.
        MeterRegistry meters = new CompositeMeterRegistry();
        this.clockWatch = new ClockWatch(host.id, clock, meters);
        this.metadata = new MetadataCache(host.id, world.topicDefaults, clock, clockWatch, this::hasController);
        StoreThreads storeThreads = new StoreThreads(
                loop,
                diskThread(),
                List.of(diskThread(), diskThread()),
                List.of(diskThread()),
                () -> {},
                host::onDiskFailure);
        this.store = new LogStore(
                host.disk,
                MemoryDisk.ROOT,
                host,
                STORE.withHeap(STORE.tailHeapBytes(), world.producerBytes),
                storeThreads,
                HeapAllocator.INSTANCE,
                world.random,
                clock,
                meters);
        this.replicas = new Replicas(
                new ReplicaConfig(
                        host.id,
                        Duration.ofSeconds(4),
                        Duration.ofSeconds(3),
                        Duration.ofMillis(500),
                        Duration.ofSeconds(1),
                        world.compactionBytes,
                        Duration.ofDays(1)),
                store,
                this,
                meters);
        this.calls = new PeerCalls(host.id, this, metadata::clusterVersion, replicas::send);
        this.groups = new GroupCoordinators(GROUPS, replicas, this, meters);
        this.transactions = new TransactionCoordinators(
                new TransactionConfig(Duration.ofSeconds(10), Duration.ofSeconds(30), 64 << 20),
                replicas,
                this,
                groups,
                () -> ++world.lastProducerId,
                meters);
        Shard shard = new LocalShard(store, replicas, this, meters);
        this.router = new PartitionRouter(metadata, shard);
        this.handlers = new RequestHandlers(world, metadata, router, shard, transactions, meters);
        this.control = new NodeControl(world, this, folderThread);
        replicas.limitCatchUp(world.catchUpRate);
        loop.execute(replicas::start);
        loop.every(Replicas.TICK_MILLIS, () -> {
            if (!stopping) {
                replicas.tick();
            }
        });
    }

    @Override
    public CompletableFuture<Void> apply(ImageChange change, OptionalLong ownEpoch) {
        CompletableFuture<Void> applied = new CompletableFuture<>();
        loop.execute(() -> {
            if (!stopping) {
                metadata.update(change, () -> {
                    ReplicaAssignments.apply(change, host.id, ownEpoch, world.topicDefaults, replicas);
                    clockWatch.onMetadata(change.image());
                });
                hasImage = true;
                groups.onMetadata();
                transactions.onMetadata();
                router.onMetadata();
            }
            applied.complete(null);
        });
        return applied;
    }

    /** Like SIGTERM. */
    void stopCleanly(Runnable then) {
        loop.execute(() -> {
            if (stopping) {
                return;
            }
            stopping = true;
            controlLoop.stop();
            folderThread.stop();
            replicas.stop();
            store.checkpoint(() -> {
                host.history = host.history.stoppedCleanly();
                host.kill();
                then.run();
            });
        });
    }

    /** A node opens its listeners once it has registered, and closes them before it stops. */
    boolean takesRequests() {
        return hasImage && !stopping;
    }

    /** Whether this very process is registered and not fenced. */
    boolean isLiveIn(ClusterImage image) {
        return image.node(host.id)
                .filter(node -> !node.fenced() && node.incarnation().equals(incarnation))
                .isPresent();
    }

    boolean isStopping() {
        return stopping;
    }

    void wake() {
        threads.forEach(SerialExecutor::wake);
    }

    void end() {
        threads.forEach(SerialExecutor::stop);
    }

    @Override
    public long nowMillis() {
        return clock.millis();
    }

    @Override
    public long monotonicMillis() {
        return world.clock.nowMillis();
    }

    @Override
    public boolean trustsClock() {
        return clockWatch.isTrusted();
    }

    @Override
    public PeerCalls calls() {
        return calls;
    }

    @Override
    public NodeClock clock() {
        return clockWatch;
    }

    @Override
    public RandomGenerator random() {
        return world.random;
    }

    @Override
    public Predicate<String> visibleToAll(Collection<Caller> callers) {
        return topic -> true;
    }

    @Override
    public boolean hasController() {
        return control.link.controllerId() != ControllerLink.NO_CONTROLLER;
    }

    @Override
    public ClusterImage image() {
        return metadata.image();
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    @Override
    public void schedule(Runnable task, long delayMillis) {
        loop.schedule(task, delayMillis);
    }

    @Override
    public Runnable scheduleCancellable(Runnable task, long delayMillis) {
        return loop.schedule(task, delayMillis);
    }

    /** No simulated producer outlives its topic. */
    @Override
    public boolean predatesDeletionOf(String topic, long producerId) {
        return false;
    }

    @Override
    public void propose(long ownNodeEpoch, List<IsrProposal> proposals) {
        List<IsrProposal> copy = List.copyOf(proposals);
        control.scheduler.execute(() -> control.link.proposeIsr(ownNodeEpoch, copy));
    }

    @Override
    public void report(long ownNodeEpoch, List<ReplicaReport> reports) {
        List<ReplicaReport> copy = List.copyOf(reports);
        control.scheduler.execute(() -> control.link.report(ownNodeEpoch, copy));
    }

    @Override
    public void onSuperseded(ToLeader.Superseded news) {
        world.note("node {} hears from a follower of {}", host.id, news);
        router.onSuperseded(news);
    }

    @Override
    public Dialing dial(int leaderNode, long ownNodeEpoch, LeaderSession session) {
        return new ReplicationLink(world, this, world.host(leaderNode), ownNodeEpoch, session);
    }

    private SerialExecutor diskThread() {
        return thread(() -> world.delayMicros(1_500), () -> host.paused || host.diskHung, () -> {});
    }

    private SerialExecutor thread(LongSupplier delayMicros, BooleanSupplier blocked, Runnable afterEach) {
        SerialExecutor thread = new SerialExecutor(world.clock, delayMicros, blocked, afterEach);
        threads.add(thread);
        return thread;
    }

    @Override
    public long skippedMillisSince(long storedMillis) {
        return replicas.skippedMillisSince(storedMillis);
    }
}
