package io.tideline.broker.partition;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.access.Authorizer;
import io.tideline.broker.config.HeapBudgets;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.ImageListener;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.broker.peer.ReplicationAcceptor;
import io.tideline.broker.replication.FollowerAcceptor;
import io.tideline.broker.replication.LeaderDialer;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.NodeClock;
import io.tideline.log.replication.Replicas;
import io.tideline.log.replication.ReplicationContext;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.shard.LocalShard;
import io.tideline.log.shard.Shard;
import io.tideline.log.shard.ShardContext;
import io.tideline.log.store.LogStore;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;

/** Connects a node's replicas and coordinators to its event loop, its clock and its control plane, and hands them each change of metadata. */
public final class PartitionWiring implements ImageListener {
    private final NodeConfig config;
    private final GuardedLoop loop;
    private final LogStore store;
    private final ClockWatch clock;
    private final CapacityWatch capacity;
    private final StrayLogs strays;
    private final Replicas replicas;
    private final MetadataCache metadata;
    private final PeerCalls calls;
    private final Authorizer authorizer;
    private final PartitionServices services;
    private final DeletedTopics deletedTopics = new DeletedTopics();
    private final CompletableFuture<ControlPlane> control;
    private final CompletableFuture<NodeInfo> registered = new CompletableFuture<>();
    private final CompletableFuture<ProducerIdIssuer> producerIds;

    private boolean stopped;

    /** {@code control} is a future because the control plane needs this listener before it can start. */
    public PartitionWiring(
            NodeConfig config,
            GuardedLoop loop,
            LogStore store,
            ClusterClock clock,
            StrayLogs strays,
            CompletableFuture<ControlPlane> control,
            MeterRegistry meters) {
        this.config = config;
        this.loop = loop;
        this.store = store;
        this.clock = new ClockWatch(config.nodeId(), clock, meters);
        this.capacity =
                new CapacityWatch(config.nodeId(), HeapBudgets.ofThisProcess().capacity(), meters);
        this.strays = strays;
        this.control = control;
        Context context = new Context();
        this.metadata =
                new MetadataCache(config.nodeId(), config.topicDefaults(), clock, this.clock, context::hasController);
        this.producerIds = registered.thenApply(
                self -> new ProducerIdIssuer(metadata.image().clusterId(), self.epoch(), clock, new SecureRandom()));
        this.authorizer = new Authorizer(config.access(), metadata::image);
        this.replicas = new Replicas(config.replicas(), store, context, meters);
        this.calls = new PeerCalls(config.nodeId(), loop, metadata::clusterVersion, replicas::send);
        Shard shard = new LocalShard(store, replicas, context, meters);
        GroupCoordinators groups = new GroupCoordinators(config.groups(), replicas, context, meters);
        this.services = new PartitionServices(
                loop,
                store,
                replicas,
                shard,
                metadata,
                new PartitionRouter(metadata, shard),
                calls,
                groups,
                new TransactionCoordinators(
                        config.transactions(), replicas, context, groups, this::newProducerId, meters));
        loop.execute(replicas::start);
        loop.execute(this::tick);
    }

    public PartitionServices services() {
        return services;
    }

    public Authorizer authorizer() {
        return authorizer;
    }

    /** Safe for any thread, once the node has registered. */
    public long newProducerId() {
        return Objects.requireNonNull(producerIds.getNow(null)).next();
    }

    public ReplicationAcceptor acceptor() {
        return new FollowerAcceptor(loop, replicas, metadata::clusterVersion);
    }

    /** Completes with this process's first live registration, once there is an image. */
    public CompletableFuture<NodeInfo> registered() {
        return registered;
    }

    @Override
    public CompletableFuture<Void> apply(ImageChange change, OptionalLong myNodeEpoch) {
        CompletableFuture<Void> applied = new CompletableFuture<>();
        loop.execute(() -> {
            if (!stopped) {
                metadata.update(change, () -> applyToReplicas(change, myNodeEpoch));
                services.groups().onMetadata();
                services.transactions().onMetadata();
                services.router().onMetadata();
                if (myNodeEpoch.isPresent()) {
                    registered.complete(change.image().node(config.nodeId()).orElseThrow());
                }
            }
            applied.complete(null);
        });
        return applied;
    }

    /** Stops leading and following, and completes when the segments and a last checkpoint are on disk. */
    public CompletableFuture<Void> stop() {
        CompletableFuture<Void> checkpointed = new CompletableFuture<>();
        loop.execute(() -> {
            stopped = true;
            replicas.stop();
            store.checkpoint(() -> checkpointed.complete(null));
        });
        return checkpointed;
    }

    private void applyToReplicas(ImageChange change, OptionalLong myNodeEpoch) {
        String liveRate = metadata.settings().live().get(LiveKey.CATCH_UP_RATE);
        replicas.limitCatchUp(liveRate == null ? config.catchUpRate() : Long.parseLong(liveRate));
        deletedTopics.review(change, store.nowMillis());
        strays.review(change, store);
        ReplicaAssignments.apply(
                change, config.nodeId(), myNodeEpoch, config.topicDefaults(), replicas, strays::contains);
        clock.onMetadata(change.image());
        capacity.onMetadata(change.image());
    }

    private void tick() {
        if (!stopped) {
            replicas.tick();
            loop.schedule(this::tick, Replicas.TICK_MILLIS);
        }
    }

    private final class Context implements ReplicationContext, ShardContext, CoordinatorContext {
        @Override
        public Predicate<String> visibleToAll(Collection<Caller> callers) {
            return authorizer.visibleToAll(callers);
        }

        @Override
        public long nowMillis() {
            return store.nowMillis();
        }

        @Override
        public long monotonicMillis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        }

        @Override
        public boolean trustsClock() {
            return clock.isTrusted();
        }

        @Override
        public long skippedMillisSince(long storedMillis) {
            return replicas.skippedMillisSince(storedMillis);
        }

        @Override
        public NodeClock clock() {
            return clock;
        }

        @Override
        public RandomGenerator random() {
            return store.random();
        }

        @Override
        public boolean hasController() {
            return control.isDone() && control.join().controllerId() >= 0;
        }

        @Override
        public boolean predatesDeletionOf(String topic, long producerId) {
            return producerId <= deletedTopics.lastProducerIdOf(topic);
        }

        @Override
        public ClusterImage image() {
            return metadata.image();
        }

        @Override
        public PeerCalls calls() {
            return calls;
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
            Future<?> timer = loop.schedule(task, delayMillis);
            return () -> timer.cancel(false);
        }

        @Override
        public void propose(long ownNodeEpoch, List<IsrProposal> proposals) {
            control.thenAccept(plane -> plane.proposeIsr(ownNodeEpoch, proposals));
        }

        @Override
        public void report(long ownNodeEpoch, List<ReplicaReport> reports) {
            control.thenAccept(plane -> plane.report(ownNodeEpoch, reports));
        }

        @Override
        public void onSuperseded(ToLeader.Superseded news) {
            services.router().onSuperseded(news);
        }

        @Override
        public Dialing dial(int leaderNode, long ownNodeEpoch, LeaderSession session) {
            return LeaderDialer.start(
                    loop,
                    leaderNode,
                    () -> control.thenCompose(plane ->
                            plane.dialReplication(image().node(leaderNode).orElseThrow(), ownNodeEpoch)),
                    session,
                    metadata::clusterVersion);
        }
    }
}
