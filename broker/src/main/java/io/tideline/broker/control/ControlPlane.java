package io.tideline.broker.control;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.tideline.broker.bootstrap.ClusterBootstrap;
import io.tideline.broker.bootstrap.KnownVoters;
import io.tideline.broker.bootstrap.QuorumRecovery;
import io.tideline.broker.bootstrap.VoterDiscovery;
import io.tideline.broker.control.session.AdminCall;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.control.session.ControlledShutdown;
import io.tideline.broker.control.session.ControllerLink;
import io.tideline.broker.event.RecentEvents;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.network.Transport;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.PeerDialer;
import io.tideline.broker.peer.PeerListener;
import io.tideline.broker.startup.StartupException;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.PartitionCreationRequest;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.quorum.RaftRole;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.text.UserText;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A node's part in running the cluster: the peer port, its member of the metadata quorum if it is a voter, and its
 * session with the controller. It has an event loop of its own, so that no heartbeat waits behind record data. Safe for
 * any thread.
 */
public final class ControlPlane implements AutoCloseable {
    private final ControlConfig config;
    private final ControlLoop loop;
    private final LocalPeer self;
    private final NodeRoles roles;
    private final PeerListener peerPort;
    private final PeerDialer dialer;
    private final EventLoop replicationLoop;

    private ControlPlane(
            ControlConfig config,
            ControlLoop loop,
            LocalPeer self,
            NodeRoles roles,
            PeerListener peerPort,
            EventLoop replicationLoop) {
        this.config = config;
        this.loop = loop;
        this.roles = roles;
        this.peerPort = peerPort;
        this.self = self;
        this.dialer = new PeerDialer(loop, self);
        this.replicationLoop = replicationLoop;
    }

    /**
     * Binds the peer port and goes on in the background: bootstrapping the cluster if need be, finding the controller
     * and registering. The listener may be called before this returns.
     *
     * @param fatal told at most once that the node must stop: with a {@link StartupException} if an operator can repair
     *     the cause, else with a broken invariant or a failed disk. It must leave {@link #close} to another thread.
     * @throws StartupException if a port is in use, or the folder does not fit this node's place among the voters
     */
    public static ControlPlane start(
            ControlConfig config, DataFolder folder, DataPlane data, MeterRegistry meters, Consumer<Throwable> fatal) {
        if (config.clusterId() != null) {
            folder.intendFor(config.clusterId());
        }
        QuorumRecovery.finish(folder);
        KnownVoters known = KnownVoters.read(folder, config.voters());
        boolean onlyVoter = known.ids().equals(Set.of(config.nodeId()));
        Optional<ClusterBootstrap> bootstrap = readBootstrap(folder, onlyVoter);
        if (bootstrap.isPresent() || known.ids().contains(config.nodeId())) {
            checkVoter(config, folder, onlyVoter && bootstrap.isEmpty());
        }

        TlsEndpoint tls = config.peerTls() == null ? null : TlsEndpoint.openBetweenNodes(config.peerTls());
        ControlLoop loop = new ControlLoop(config.nodeId(), fatal);
        try {
            LocalPeer self = new LocalPeer(config.nodeId(), folder, tls, config.environment());
            NodeRoles roles = new NodeRoles(config, loop, self, folder, known, data, meters);
            PeerListener peerPort =
                    new PeerListener(config.peerListener(), loop, self, roles, data.replicationLoop(), data.acceptor());
            registerGauges(meters, roles);
            loop.execute(() -> roles.voterLifecycle().start(bootstrap));
            peerPort.startAccepting();
            return new ControlPlane(config, loop, self, roles, peerPort, data.replicationLoop());
        } catch (RuntimeException failure) {
            loop.close();
            if (tls != null) {
                tls.close();
            }
            throw failure;
        }
    }

    public Executor loop() {
        return loop::execute;
    }

    /** The controller that this node has a session with, or -1. */
    public int controllerId() {
        return roles.link().controllerId();
    }

    /** What has happened in the cluster while this node has followed it. */
    public RecentEvents events() {
        return roles.events();
    }

    /** How far an upgrade has got in this image, by what the nodes have told this one. */
    public UpgradeStatus upgradeStatus(ClusterImage image) {
        return roles.link().upgradeStatus(image);
    }

    /** Whether the present controller has said that this node is one of the quorum's voters. */
    public boolean isSeated() {
        return roles.link().isSeated();
    }

    /**
     * Creates topics through whichever node is the controller, waiting through a change of controller.
     *
     * @return one outcome for each topic, in order, once every live node's listener has finished with the change. It
     *     never fails: when time is up, each outcome is a {@code REQUEST_TIMED_OUT}.
     */
    public CompletableFuture<List<TopicOutcome>> createTopics(
            List<TopicSpec> topics, boolean validateOnly, Duration timeout) {
        return forwardTopics(
                AdminCalls.CREATE_TOPICS,
                new CreateRequest(UUID.randomUUID(), topics, config.topicDefaults(), validateOnly),
                timeout);
    }

    /**
     * Like {@link #createTopics}, for the definition of an internal topic. If that exists, the outcome is a {@code
     * TOPIC_ALREADY_EXISTS}.
     *
     * @param replicas empty for three, or as many as a smaller cluster has nodes, whatever other topics get
     */
    public CompletableFuture<TopicOutcome> createInternalTopic(
            TopicSpec definition, int partitions, OptionalInt replicas, Duration timeout) {
        TopicDefaults defaults =
                new TopicDefaults(partitions, replicas, config.topicDefaults().minInSyncReplicas());
        CreateRequest request = new CreateRequest(
                UUID.randomUUID(), List.of(definition), defaults, /* validateOnly= */ false, /* internal= */ true);
        return forwardTopics(AdminCalls.CREATE_TOPICS, request, timeout).thenApply(outcomes -> outcomes.get(0));
    }

    /** Like {@link #createTopics}, to add partitions. */
    public CompletableFuture<List<TopicOutcome>> growTopics(
            List<NewPartitions> topics, boolean validateOnly, Duration timeout) {
        return forwardTopics(
                AdminCalls.CREATE_PARTITIONS,
                new PartitionCreationRequest(UUID.randomUUID(), topics, validateOnly),
                timeout);
    }

    /** Like {@link #createTopics}. The outcomes are those of the names, then those of the ids. */
    public CompletableFuture<List<TopicOutcome>> deleteTopics(List<String> names, List<UUID> ids, Duration timeout) {
        return forwardTopics(AdminCalls.DELETE_TOPICS, new DeleteRequest(UUID.randomUUID(), names, ids), timeout);
    }

    /** See {@link ControllerLink#forward}. */
    public <RequestT, ResponseT> CompletableFuture<ResponseT> forward(
            AdminCall<RequestT, ResponseT> call, RequestT request, Duration timeout) {
        return roles.link().forward(call, request, timeout);
    }

    /**
     * Begins a controlled shutdown, in which other nodes take over all that they can. Completes within a bounded time,
     * even if the loop is stuck.
     */
    public CompletableFuture<Void> handOver() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        loop.execute(() -> roles.startControlledShutdown(done));
        return done.completeOnTimeout(null, ControlledShutdown.TIMEOUT_MILLIS + 1000, TimeUnit.MILLISECONDS);
    }

    /** Best effort: the caller proposes again until the partition's version moves. */
    public void proposeIsr(long myNodeEpoch, List<IsrProposal> proposals) {
        List<IsrProposal> copy = List.copyOf(proposals);
        loop.execute(() -> roles.link().proposeIsr(myNodeEpoch, copy));
    }

    /** Best effort: the caller reports again until it sees the effect. */
    public void report(long myNodeEpoch, List<ReplicaReport> reports) {
        List<ReplicaReport> copy = List.copyOf(reports);
        loop.execute(() -> roles.link().report(myNodeEpoch, copy));
    }

    /**
     * Connects to the very process that registered as {@code leader}. The future completes on the replication loop, with
     * no handlers but those of TLS. For a caller on that loop, handlers added on completion see every byte.
     */
    public CompletableFuture<Channel> dialReplication(NodeInfo leader, long myNodeEpoch) {
        return dialer.dialReplication(replicationLoop, leader, myNodeEpoch);
    }

    /** Needs no quorum. Connections that were handed over for replication stay open. */
    @Override
    public void close() {
        // The port goes first, so that whoever dials on seeing a connection close is refused, and acts at once.
        peerPort.close();
        loop.close();
        roles.close();
        self.tls().ifPresent(TlsEndpoint::close);
    }

    /** A request that names no topic needs no controller. */
    private <RequestT> CompletableFuture<List<TopicOutcome>> forwardTopics(
            AdminCall<RequestT, List<TopicOutcome>> call, RequestT request, Duration timeout) {
        return call.subjectsOf(request) == 0
                ? CompletableFuture.completedFuture(List.of())
                : forward(call, request, timeout);
    }

    private static Optional<ClusterBootstrap> readBootstrap(DataFolder folder, boolean onlyVoter) {
        try {
            return ClusterBootstrap.read(VoterDiscovery.quorumFolder(folder));
        } catch (IOException damaged) {
            if (!onlyVoter) {
                return Optional.empty();
            }
            throw new StartupException(
                    "Cannot read the only voter's founding record (%s): repair the disk, or restore the data folder."
                            .formatted(damaged.getMessage()),
                    damaged);
        }
    }

    private static void checkVoter(ControlConfig config, DataFolder folder, boolean mustFound) {
        if (mustFound && folder.clusterId().isPresent()) {
            throw new StartupException(
                    "Node %s has joined a cluster but has no voter's files in %s: restore them, or name the cluster's voters in 'controller.quorum.voters'."
                            .formatted(config.nodeId(), VoterDiscovery.quorumFolder(folder)));
        }
        if (mustFound && config.clusterId() != null) {
            throw new StartupException(
                    ("Node %s is of cluster %s, but its data folder is empty and it knows no other voter. "
                                    + "Restore the folder, or name the cluster's voters in 'controller.quorum.voters'. To begin a new cluster, remove 'cluster.id'.")
                            .formatted(config.nodeId(), UserText.quote(config.clusterId())));
        }
        // Ratis binds only after the bootstrap, which can be a long wait for the other voters.
        try (ServerSocket trial = new ServerSocket()) {
            trial.setReuseAddress(true);
            trial.bind(new InetSocketAddress(
                    config.raftListener().host(), config.raftListener().port()));
        } catch (IOException cause) {
            throw Transport.cannotListen(config.raftListener(), "raft.listener", cause);
        }
    }

    private static void registerGauges(MeterRegistry meters, NodeRoles roles) {
        Gauge.builder("tideline.controller.active", () -> roles.isController() ? 1 : 0)
                .description("1 on the node that is the controller")
                .register(meters);
        Gauge.builder("tideline.voter.seated", () -> roles.link().isSeated() ? 1 : 0)
                .description("1 on a node that the controller has confirmed as a voter")
                .register(meters);
        for (RaftRole.Role role : RaftRole.Role.values()) {
            Gauge.builder("tideline.quorum.role", () -> roles.raftRole().role() == role ? 1 : 0)
                    .description("1 for this node's role in the metadata quorum")
                    .tag("role", role.name().toLowerCase(Locale.ROOT))
                    .register(meters);
        }
        Gauge.builder("tideline.quorum.term", () -> roles.raftRole().term())
                .description("This voter's term in the metadata quorum")
                .register(meters);
        Gauge.builder("tideline.nodes.fenced", roles.link()::fencedNodes)
                .description("Registered nodes that are fenced, as this node's metadata has it")
                .register(meters);
    }
}
