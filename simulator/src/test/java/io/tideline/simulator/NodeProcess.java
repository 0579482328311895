package io.tideline.simulator;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.tideline.broker.partition.ClockWatch;
import io.tideline.broker.partition.ReplicaAssignments;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.transaction.TransactionConfig;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.producers.PartitionProducer;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.NodeClock;
import io.tideline.log.replication.ReplicaConfig;
import io.tideline.log.replication.Replicas;
import io.tideline.log.replication.ReplicationContext;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.store.LogStore;
import io.tideline.log.store.StoreConfig;
import io.tideline.log.store.StoreThreads;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.Release;
import io.tideline.protocol.PartitionId;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** One life of a node: the production store and replicas, on simulated threads. */
final class NodeProcess implements ReplicationContext, CoordinatorContext {
    /** Small, so that the journal wraps, the tail evicts and checkpoints overlap many times in a run. */
    private static final StoreConfig STORE = new StoreConfig(256 << 10, 32 << 10, 8 << 10, 2 << 20, 25 << 10, 0);

    /** Sessions and rounds are short, and offsets would expire at once if their records did not hold them. */
    private static final GroupConfig GROUPS = new GroupConfig(
            Duration.ofSeconds(1),
            Duration.ofSeconds(10),
            Duration.ofMillis(100),
            Duration.ofSeconds(10),
            Duration.ofSeconds(1),
            10,
            10,
            100,
            1 << 20,
            Duration.ofMillis(1),
            Duration.ofSeconds(2));

    final Host host;
    final UUID incarnation;
    final Release release;
    final ClusterClock clock;
    final long startedMillis;
    final SerialExecutor loop;
    final SerialExecutor control;
    final SerialExecutor folder;
    final LogStore store;
    final Replicas replicas;
    private final PeerCalls calls;
    final ControllerClient link;
    final GroupCoordinators groups;
    final TransactionCoordinators transactions;
    ControllerTerm controllerTerm;

    private final World world;
    private final ClockWatch clockWatch;
    private final List<SerialExecutor> threads = new ArrayList<>();
    private boolean stopping;
    private ClusterImage image = ClusterImage.empty("none yet");

    NodeProcess(World world, Host host, UUID incarnation) throws IOException {
        this.world = world;
        this.host = host;
        this.incarnation = incarnation;
        this.release = host.release;
        this.clock = new ClusterClock(() -> world.wallMillis() + host.clockErrorMillis, world.clock::nowMillis);
        this.startedMillis = world.clock.nowMillis();
        this.loop = thread(() -> world.random.nextInt(60), () -> host.paused, () -> world.invariants.check(this));
        this.control = thread(() -> world.random.nextInt(60), () -> host.paused, () -> {});
        this.folder = diskThread();
        // With nothing registered in it, a composite registry records nothing.
        MeterRegistry meters = new CompositeMeterRegistry();
        this.clockWatch = new ClockWatch(host.id, clock, meters);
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
        this.calls = new PeerCalls(host.id, this, () -> clusterVersion(), replicas::send);
        this.groups = new GroupCoordinators(GROUPS, replicas, this, meters);
        this.transactions = new TransactionCoordinators(
                new TransactionConfig(Duration.ofSeconds(10), Duration.ofSeconds(30), 64 << 20),
                replicas,
                this,
                groups,
                () -> ++world.lastProducerId,
                meters);
        this.link = new ControllerClient(world, this);
        replicas.limitCatchUp(world.catchUpRate);
        loop.execute(replicas::start);
        every(Replicas.TICK_MILLIS, loop, () -> {
            if (!stopping) {
                replicas.tick();
            }
        });
    }

    void every(long periodMillis, SerialExecutor thread, Runnable task) {
        world.clock.afterMillis(
                periodMillis,
                () -> thread.execute(() -> {
                    task.run();
                    every(periodMillis, thread, task);
                }));
    }

    /** What a Produce waits for. */
    void whenWritable(PartitionId partition, long producerId, Consumer<Runnable> write) {
        store.whenRoom(() -> store.producerLoads()
                .whenLoaded(
                        () -> producerId < 0 ? List.of() : List.of(new PartitionProducer(partition, producerId)),
                        write));
    }

    void apply(ImageChange change, OptionalLong ownEpoch) {
        loop.execute(() -> {
            if (!stopping) {
                clockWatch.onMetadata(change.image());
                ReplicaAssignments.apply(change, host.id, ownEpoch, world.topicDefaults, replicas);
                image = change.image();
                groups.onMetadata();
                transactions.onMetadata();
            }
        });
    }

    /** From SIGTERM on, though the stop comes only after the handovers. */
    boolean isSignalled;

    /** Like SIGTERM. */
    void stopCleanly(Runnable then) {
        loop.execute(() -> {
            if (stopping) {
                return;
            }
            stopping = true;
            control.stop();
            folder.stop();
            replicas.stop();
            store.checkpoint(() -> {
                host.history = host.history.stoppedCleanly();
                host.kill();
                then.run();
            });
        });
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
        return link.hasSession();
    }

    @Override
    public ClusterImage image() {
        return image;
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    @Override
    public void schedule(Runnable task, long delayMillis) {
        world.clock.afterMillis(delayMillis, () -> loop.execute(task));
    }

    @Override
    public void propose(long ownNodeEpoch, List<IsrProposal> proposals) {
        link.tell(controller -> controller.proposeIsr(host.id, ownNodeEpoch, proposals));
    }

    @Override
    public void report(long ownNodeEpoch, List<ReplicaReport> reports) {
        link.tell(controller -> controller.report(host.id, ownNodeEpoch, reports));
    }

    @Override
    public void onSuperseded(ToLeader.Superseded news) {
        world.note("node {} hears from a follower of {}", host.id, news);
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
