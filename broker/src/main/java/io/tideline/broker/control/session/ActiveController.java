package io.tideline.broker.control.session;

import io.tideline.broker.bootstrap.AddressClaims;
import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.controller.VoterChange;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.liveness.FailureDetector;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects a {@link Controller} and its {@link FailureDetector} to the nodes, for one term. Belongs to the control loop. */
public final class ActiveController {
    private static final Logger LOG = LoggerFactory.getLogger(ActiveController.class);

    /**
     * Every voter was up when the cluster was bootstrapped, so one that has not registered by now has gone down since.
     */
    private static final long BOOTSTRAP_WAIT_MILLIS = 5000;

    /** Only closes the session of a process that never registered: silence fences a registered one much sooner. */
    private static final Duration SESSION_SILENCE = Duration.ofSeconds(10);

    private final ThreadOwner thread = new ThreadOwner("the active controller");
    private final ControlScheduler loop;
    private final QuorumLeader quorum;
    private final PeerIdentity self;
    private final Dialer dialer;
    private final ControllerInfo info;
    private final RecentEntries recent;
    private final Controller controller;
    private final VoterReconciler voters;
    private final FailureDetector detector;
    private final NodeSession.Host host = new SessionHost();
    private final List<ControlScheduler.ScheduledTask> timers;

    /** By incarnation, so that a second process under a node's id cannot cut the first one off. */
    private final Map<UUID, NodeSession> sessions = new HashMap<>();

    /** One dial to a node at a time, or they would pile up behind a slow name server. */
    private final Set<Integer> announcingTo = new HashSet<>();

    /** Starts the controller's timers. {@code recent} must hold the image that the controller's log has. */
    public ActiveController(
            SessionContext context,
            ControllerInfo info,
            RecentEntries recent,
            Controller controller,
            QuorumLeader quorum) {
        this.quorum = quorum;
        this.loop = context.loop();
        this.self = context.self();
        this.dialer = context.dialer();
        this.info = info;
        this.recent = recent;
        this.controller = controller;
        this.voters = new VoterReconciler(loop, self.nodeId(), controller, quorum, recent, sessions.values());
        this.detector = new FailureDetector(
                recent.image(), self.nodeId(), quorum.lastController(), loop.monotonicMillis(), new DetectorActions());
        this.timers = List.of(
                loop.every(
                        FailureDetector.TICK_MILLIS,
                        () -> detector.tick(loop.monotonicMillis(), controller.commitProgress())),
                loop.every(Controller.TICK_MILLIS, controller::tick),
                loop.every(VoterReconciler.TICK_MILLIS, voters::tick),
                loop.every(AddressClaims.DIAL_MILLIS, this::announceToAbsent),
                loop.after(BOOTSTRAP_WAIT_MILLIS, controller::stopWaitingForVoters));
    }

    /** The detector's dials tell the live nodes who the controller is. This tells those that are waiting to register. */
    public void announceToOthers(Map<Integer, Endpoint> listedVoters) {
        thread.check();
        Map<Integer, Endpoint> others = new HashMap<>();
        recent.image().nodes().forEach(node -> others.put(node.id(), node.peerEndpoint()));
        others.putAll(listedVoters);
        others.keySet().removeIf(recent.image()::isLive);
        others.forEach(this::probe);
    }

    /** Opens the session that a node has asked for. */
    public void accept(Hello hello, Welcome.Builder welcome, MessageChannel connection) {
        thread.check();
        NodeSession session = new NodeSession(hello, connection, recent, loop, host);
        NodeSession earlier = sessions.put(session.incarnation(), session);
        if (earlier != null) {
            earlier.close();
        }
        connection.greet(welcome.setController(info).build());
        connection.open(NodeMessage.parser(), session, SESSION_SILENCE);
        session.sendImage();
    }

    /** To be called for each committed entry, once the {@link RecentEntries} have it. */
    public void committed(ImageChange change) {
        thread.check();
        sessions.values().forEach(NodeSession::sendImage);
        if (change.nodesChanged()) {
            detector.nodesChanged(change.image());
            host.releaseReplies();
        }
    }

    /**
     * For a node that is stopping: has another voter take over, and returns true, unless the voters that stay would
     * have no majority.
     */
    public boolean handOver() {
        thread.check();
        boolean possible = voters.isMajority(session -> session.nodeId() != self.nodeId()
                && recent.image()
                        .node(session.nodeId())
                        .filter(node -> !node.state().stopping())
                        .isPresent());
        if (possible) {
            quorum.transferLeadership();
        }
        return possible;
    }

    public void resign() {
        thread.check();
        timers.forEach(ControlScheduler.ScheduledTask::cancel);
        sessions.values().forEach(NodeSession::close);
        sessions.clear();
        detector.stop();
        controller.resign();
    }

    /**
     * A node may have been down while every voter that it knows of was removed, or be about to bootstrap a second
     * cluster.
     */
    private void announceToAbsent() {
        thread.check();
        for (NodeInfo node : recent.image().nodes()) {
            if (node.fenced() && announcingTo.add(node.id())) {
                loop.when(
                        probe(node.id(), node.peerEndpoint()),
                        welcome -> announcingTo.remove(node.id()),
                        unreachable -> announcingTo.remove(node.id()));
            }
        }
    }

    private CompletableFuture<Welcome> probe(int nodeId, Endpoint endpoint) {
        return dialer.ask(endpoint, self.helloTo(nodeId).setProbe(info).build());
    }

    private Optional<NodeSession> sessionOf(NodeInfo node) {
        return Optional.ofNullable(sessions.get(node.incarnation()));
    }

    private final class SessionHost implements NodeSession.Host {
        @Override
        public Controller controller() {
            return controller;
        }

        @Override
        public long version() {
            return recent.image().version();
        }

        @Override
        public ClusterVersion clusterVersion() {
            return recent.image().clusterVersion();
        }

        @Override
        public void heard(NodeSession session) {
            detector.heard(session.nodeId(), session.incarnation());
        }

        @Override
        public void stalled(NodeSession session) {
            detector.stalled(session.nodeId(), session.incarnation());
        }

        @Override
        public CompletableFuture<RegistrationResult> register(Registration registration) {
            // A node that the cluster knows must not wait for a file to be read.
            return controller.joinsSoleVoter(registration.nodeId())
                    ? quorum.secondClusterRemedy().thenCompose(remedy -> controller.register(registration, remedy))
                    : controller.register(registration, Optional.empty());
        }

        @Override
        public CompletableFuture<SeatReply> seat(NodeSession session, SeatCall call) {
            return voters.seat(session, call);
        }

        @Override
        public CompletableFuture<Optional<Refusal>> changeVoters(VoterChange request) {
            return voters.change(request);
        }

        @Override
        public CompletableFuture<DescribeQuorumResponse> describeQuorum() {
            return controller
                    .confirm()
                    .thenApply(current -> QuorumDescription.of(
                            info,
                            recent.image(),
                            controller.voters(),
                            quorum.bootstrapRecord(),
                            ActiveController.this::sessionOf));
        }

        @Override
        public boolean canDoWithout(NodeSession voter) {
            return voters.isMajority(session -> session.nodeId() != voter.nodeId());
        }

        @Override
        public void releaseReplies() {
            thread.check();
            if (sessions.values().stream().noneMatch(NodeSession::holdsReplies)) {
                return;
            }
            long appliedEverywhere = recent.image().nodes().stream()
                    .filter(node -> !node.fenced())
                    .mapToLong(node ->
                            sessionOf(node).map(NodeSession::appliedVersion).orElse(ImagePublisher.NO_VERSION))
                    .min()
                    .orElse(Long.MAX_VALUE);
            sessions.values().forEach(session -> session.releaseReplies(appliedEverywhere));
        }

        @Override
        public void closed(NodeSession session) {
            thread.check();
            if (sessions.remove(session.incarnation(), session)) {
                detector.connectionClosed(session.nodeId(), session.incarnation());
            }
        }
    }

    private final class DetectorActions implements FailureDetector.Actions {
        @Override
        public void dial(NodeInfo node) {
            loop.when(
                    probe(node.id(), node.peerEndpoint()),
                    welcome -> detector.dialled(
                            node,
                            Ids.decode(welcome.getIncarnation()).equals(node.incarnation())
                                    ? FailureDetector.Answer.SAME_PROCESS
                                    : FailureDetector.Answer.OTHER_PROCESS),
                    failure -> detector.dialled(
                            node,
                            dialer.wasRefused(failure)
                                    ? FailureDetector.Answer.REFUSED
                                    : FailureDetector.Answer.UNCLEAR));
        }

        @Override
        public void fence(NodeInfo node, FenceCause cause) {
            controller.fence(node.id(), node.epoch(), cause);
        }

        @Override
        public void markSteady(NodeInfo node, boolean forgiven) {
            controller.markSteady(node.id(), node.epoch(), forgiven);
        }

        @Override
        public void giveWay() {
            LOG.warn(
                    "Giving way as controller: this node's disk or commits have stalled, or several nodes have fallen silent");
            quorum.transferLeadership();
        }
    }
}
