package io.tideline.broker;

import static java.util.Objects.requireNonNull;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.produce.CodecThreads;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.ControlConfig;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.DataPlane;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.http.WebConsole;
import io.tideline.broker.listener.ApiTable;
import io.tideline.broker.listener.ClientListeners;
import io.tideline.broker.listener.ClusterUsers;
import io.tideline.broker.machine.Machine;
import io.tideline.broker.monitoring.ConsoleSources;
import io.tideline.broker.monitoring.Monitoring;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.broker.network.Transport;
import io.tideline.broker.partition.DiskStorage;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.broker.partition.PartitionWiring;
import io.tideline.broker.partition.StrayLogs;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.TopicDefaults;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One running node. It never exits the JVM: whoever started it watches {@link #stopped()}. */
public final class Node implements AutoCloseable {

    /** With this few cores, passing work between loops costs more than it gains, so clients share the shard's loop. */
    private static final int MOST_CORES_FOR_ONE_LOOP = 4;

    /** In the order of closing. */
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    private Runnable halt = () -> {};
    private @Nullable Running running;

    private record Running(PartitionServices partitions, ControlPlane control, DiskStorage storage) {}

    private Node() {}

    /**
     * Returns once the ports are bound and the logs are recovered.
     *
     * @param newConsole is called once the node has registered
     * @throws StartupException if the operator has something to repair
     */
    public static Node start(NodeConfig config, Machine machine, Function<ConsoleSources, WebConsole> newConsole) {
        Node node = new Node();
        try {
            node.assemble(config, machine, newConsole);
        } catch (RuntimeException cannotStart) {
            node.failure.complete(cannotStart);
            node.close();
            throw cannotStart;
        }
        // On a thread of its own, as closing waits for the thread that failed.
        node.failure.thenRunAsync(node::close, task -> new Thread(task, "tideline-stop").start());
        return node;
    }

    /** Completes when the node is registered with the controller and accepts clients, or fails with it. */
    public CompletableFuture<Void> ready() {
        return ready;
    }

    /** Completes when the node has closed, and fails with the cause if it had to stop itself. */
    public CompletableFuture<Void> stopped() {
        return stopped;
    }

    /** The metadata that this node serves, once it is {@link #ready}. */
    public ClusterImage image() {
        return requireNonNull(running).partitions().metadata().image();
    }

    /** The controller that this node has a session with, or -1. */
    public int controllerId() {
        return requireNonNull(running).control().controllerId();
    }

    /** Whether the current controller has confirmed that this node is one of the quorum's voters. */
    public boolean isSeated() {
        return requireNonNull(running).control().isSeated();
    }

    /** Whether the node refuses records for want of space. */
    public boolean isDiskFull() {
        return requireNonNull(running).storage().store().isFull();
    }

    /** The shard's loop and the control loop. The test kit freezes a node by keeping them busy. */
    public List<Executor> loops() {
        Running wired = requireNonNull(running);
        return List.of(wired.partitions().loop(), wired.control().loop());
    }

    /**
     * The first step of a controlled shutdown: moves this node's leaderships to others, as far as that can be done in a
     * few seconds. The node is given no new ones.
     */
    public void handOver() {
        if (ready.isDone() && !stopped.isDone()) {
            CompletableFuture.anyOf(requireNonNull(running).control().handOver(), failure)
                    .join();
        }
    }

    /** Stops as a crash would, with no checkpoint, and then releases all resources. */
    public void kill() {
        halt.run();
        close();
    }

    /** Writes out segments and a checkpoint, unless the node has failed, and releases all resources. */
    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception cannotClose) {
                if (!failure.complete(cannotClose)) {
                    failure.join().addSuppressed(cannotClose);
                }
            }
        }
        if (failure.isDone()) {
            ready.completeExceptionally(failure.join());
            stopped.completeExceptionally(failure.join());
        } else {
            ready.cancel(false);
            stopped.complete(null);
        }
    }

    private void assemble(NodeConfig config, Machine machine, Function<ConsoleSources, WebConsole> newConsole) {
        if (!config.ignoredKeys().isEmpty()) {
            LoggerFactory.getLogger(Node.class)
                    .info(
                            "Ignoring settings of Kafka's that have no meaning here: {}",
                            String.join(", ", config.ignoredKeys()));
        }
        config.notices().forEach(LoggerFactory.getLogger(Node.class)::warn);
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        parts.push(meters::close);
        EventLoopGroup partitionLoops = own(Transport.newLoops("tideline-partitions", 1));
        int cores = Runtime.getRuntime().availableProcessors();
        EventLoopGroup clientLoops = cores <= MOST_CORES_FOR_ONE_LOOP
                ? partitionLoops
                : own(Transport.newLoops("tideline-clients", cores / 2));
        GuardedLoop loop = new GuardedLoop(partitionLoops.next(), failure::complete);
        halt = () -> loop.fail(new CancellationException("The node was killed"));

        // Ports come before the data folder, so that the commonest mistake leaves nothing behind.
        ClientListeners listeners = new ClientListeners(clientLoops, config.listenerLimits());
        parts.push(listeners);
        config.listeners().forEach(listeners::bind);
        Monitoring monitoring = new Monitoring(config, newConsole, meters);
        parts.push(monitoring);

        DataFolder folder = DataFolder.open(config.dataFolder(), config.nodeId());
        parts.push(folder);
        ClusterClock clock =
                new ClusterClock(System::currentTimeMillis, () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
        DiskStorage storage =
                DiskStorage.open(folder, config.store(), config.cleanerThreads(), machine, clock, loop, meters);
        // The folder stays locked while a write hangs, so that the write cannot land in the files of a node started
        // later.
        parts.pop();
        parts.push(() -> {
            storage.close();
            folder.close();
        });
        StrayLogs strays = new StrayLogs(config.nodeId(), folder);
        parts.push(strays);
        parts.push(loop::halt);

        CompletableFuture<ControlPlane> started = new CompletableFuture<>();
        PartitionWiring wiring = new PartitionWiring(config, loop, storage.store(), clock, strays, started, meters);
        PartitionServices partitions = wiring.services();
        parts.push(() -> {
            CompletableFuture.anyOf(wiring.stop(), failure).join();
            if (!failure.isDone()) {
                folder.markStoppedCleanly();
            }
        });
        DataPlane data = new DataPlane(
                loop.eventLoop(), wiring.acceptor(), wiring, storage.store().progress()::stamp, clock);
        ControlPlane control = ControlPlane.start(controlConfig(config, machine), folder, data, meters, loop::fail);
        parts.push(control);
        CodecThreads codecs = new CodecThreads(config.listenerLimits().maxFrameBytes());
        parts.push(codecs);
        // Clients go first, and then the peer link, so that others take over while the segments are written.
        parts.push(listeners);
        started.complete(control);
        running = new Running(partitions, control, storage);

        wiring.registered()
                .thenAccept(self -> loop.execute(() -> {
                    ApiTable apis = new ApiTable(
                            partitions.metadata().image().clusterId(),
                            config.nodeId(),
                            partitions.metadata()::clusterVersion);
                    ServedApis.register(
                            new GuardedApis(apis, wiring.authorizer()),
                            new ApiContext(
                                    config,
                                    partitions.metadata(),
                                    partitions.router(),
                                    partitions.shard(),
                                    partitions.groups(),
                                    partitions.transactions(),
                                    wiring::newProducerId,
                                    control,
                                    meters),
                            codecs,
                            machine.logLevels());
                    ClusterUsers users = new ClusterUsers(partitions.metadata()::image, config.access());
                    listeners.open(apis, users, meters);
                    partitions.metadata().watchSettings(settings -> listeners.apply(settings.live()));
                    monitoring.open(partitions, wiring.authorizer(), control, apis, users, clientLoops);
                    ready.complete(null);
                }));
    }

    private EventLoopGroup own(EventLoopGroup loops) {
        parts.push(() -> loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly());
        return loops;
    }

    private static ControlConfig controlConfig(NodeConfig config, Machine machine) {
        return new ControlConfig(
                config.nodeId(),
                config.listeners().stream().collect(Collectors.toMap(Listener::name, Listener::advertised)),
                config.peerListener(),
                config.advertisedPeerListener(),
                config.raftListener(),
                config.advertisedRaftListener(),
                config.peerTls().orElse(null),
                config.voters(),
                config.clusterId().orElse(null),
                () -> controlConfig(config.reread(), machine),
                config.rack(),
                config.switches(),
                config.upgradeFinalizeDelay(),
                new TopicDefaults(
                        config.numPartitions(), config.defaultReplicationFactor(), config.minInSyncReplicas()),
                machine);
    }
}
