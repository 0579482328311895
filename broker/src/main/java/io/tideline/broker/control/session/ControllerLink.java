package io.tideline.broker.control.session;

import io.tideline.broker.event.Event;
import io.tideline.broker.folder.FolderState;
import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.SessionStart;
import io.tideline.broker.peer.Welcome;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's side of its session with the controller: heartbeats, registration and calls go out, and the image comes in.
 * The controller's own node and the other voters use it like any node. Belongs to the control loop.
 *
 * <p>Without a controller the node changes nothing by itself. It keeps its last image and its epoch, and its partitions
 * go on for as long as their ISRs stay up.
 */
public final class ControllerLink {
    public static final int NO_CONTROLLER = -1;

    private static final Logger LOG = LoggerFactory.getLogger(ControllerLink.class);
    private static final long HEARTBEAT_MILLIS = 200;

    /** The controller answers each heartbeat, so after this long it is frozen or cut off. */
    private static final Duration CONTROLLER_SILENCE = Duration.ofSeconds(3);

    /** A node that cannot hear the controller learns of no change, and so must not look alive to it. */
    private static final int MAX_UNANSWERED_TICKS = 2;

    private static final long TICKS_BEFORE_WARNING = 5000 / HEARTBEAT_MILLIS;
    private static final int MAX_PARTITIONS_PER_CALL = 5000;

    private final ThreadOwner thread = new ThreadOwner("a node's session with the controller");
    private final ControlScheduler loop;
    private final PeerIdentity self;
    private final FolderState folder;
    private final QuorumMembership membership;
    private final LongSupplier diskProgress;
    private final ClusterClock clock;
    private final StallClock recordsStall = new StallClock();
    private final StallClock folderStall = new StallClock();
    private final NodeRegistrar registrar;
    private final Consumer<Event> events;
    private final ControllerDiscovery discovery;
    private final ImagePublisher publisher;
    private final ImageFollower follower;
    private final ForwardedRequests admin;
    private final PeerReleases releases;

    private @Nullable Session session;
    private boolean started;
    private boolean stopping;
    private long lastTerm;
    private long ticksWithoutController;

    private int lastControllerId = NO_CONTROLLER;

    /** Limits the node to one immediate redial per tick, in case something keeps closing its sessions. */
    private boolean redialledThisTick;

    private volatile int controllerId = NO_CONTROLLER;
    private volatile long fencedNodes;

    public ControllerLink(SessionContext context, LinkedNode node) {
        this.loop = context.loop();
        this.self = context.self();
        this.folder = node.folder();
        this.membership = node.membership();
        this.diskProgress = node.diskProgress();
        this.clock = node.clock();
        this.events = node.events();
        this.discovery = new ControllerDiscovery(context, folder, membership, new Finder());
        this.publisher = new ImagePublisher(loop, self, folder, node.listener(), this::heartbeat);
        this.follower = new ImageFollower(self.nodeId(), this::imageChanged, events);
        this.registrar = new NodeRegistrar(self, node, follower, this::send);
        this.admin = new ForwardedRequests(loop, new AdminSender(), node.requestIds());
        this.releases = new PeerReleases(context, membership.listedVoters(), follower::image);
    }

    /** Starts to look for the controller, unless it has started already. */
    public void start() {
        thread.check();
        if (!started) {
            started = true;
            discovery.askVoters();
            loop.every(HEARTBEAT_MILLIS, this::tick);
        }
    }

    /**
     * Has the controller decide an admin call, waiting through any change of controller. For any thread. The future never
     * fails: when time is up, the request is refused with {@code REQUEST_TIMED_OUT}.
     */
    public <RequestT, ResponseT> CompletableFuture<ResponseT> forward(
            AdminCall<RequestT, ResponseT> call, RequestT request, Duration timeout) {
        return admin.forward(call, request, timeout);
    }

    /** How far an upgrade has got in this image, by what the nodes have told this one. For any thread. */
    public UpgradeStatus upgradeStatus(ClusterImage image) {
        return releases.statusOf(image);
    }

    /** For any thread. */
    public int controllerId() {
        return controllerId;
    }

    /** For any thread. */
    public long fencedNodes() {
        return fencedNodes;
    }

    /** For any thread. */
    public boolean isSeated() {
        return registrar.isSeated();
    }

    public int lastControllerId() {
        return lastControllerId;
    }

    public Optional<ControllerInfo> controller() {
        thread.check();
        return Optional.ofNullable(session).map(open -> open.controller);
    }

    /** The latest image, provided that the node's partitions have acted on it. */
    public Optional<ClusterImage> appliedImage() {
        thread.check();
        return follower.image().filter(image -> image.version() == publisher.appliedVersion());
    }

    /** Tells each controller from now on that this node is about to stop. */
    void announceStop() {
        thread.check();
        stopping = true;
        heartbeat();
    }

    /** The node has gone over to a rebuilt quorum, and starts looking for its controller. */
    public void lineageChanged() {
        thread.check();
        endSession();
        if (follower.image().isPresent()) {
            // Images only go forward, and this one may hold decisions that the new quorum has never heard of.
            throw new StartupException(
                    "The quorum has been rebuilt from one voter while node %s ran on the old one's metadata: start the node again."
                            .formatted(self.nodeId()));
        }
        start();
    }

    /** Answers a controller's probe, and turns to that controller if it is later than the present one. */
    public void probed(ControllerInfo controller, Welcome.Builder welcome, MessageChannel connection) {
        thread.check();
        connection.closeWith(welcome.build());
        if (started && (session == null || controller.getTerm() > session.controller.getTerm())) {
            discovery.announced(controller);
        }
    }

    /** Tells a node that has asked this one for a session that it is not the controller, and who is. */
    public void redirect(Welcome.Builder welcome, MessageChannel connection) {
        controller().ifPresent(welcome::setController);
        connection.closeWith(
                welcome.setRejection(Rejection.REJECTION_NOT_CONTROLLER).build());
    }

    /** Refuses the admin calls that are still open. To be called once the loop has stopped. */
    public void close() {
        admin.close();
    }

    public void proposeIsr(long myNodeEpoch, List<IsrProposal> proposals) {
        thread.check();
        sendInPieces(proposals, piece -> ReportCodec.encodeIsr(myNodeEpoch, piece));
    }

    public void report(long myNodeEpoch, List<ReplicaReport> reports) {
        thread.check();
        sendInPieces(reports, piece -> ReportCodec.encode(myNodeEpoch, piece));
    }

    private void startSession(Welcome welcome, MessageChannel connection) {
        thread.check();
        ControllerInfo controller = welcome.getController();
        if (welcome.getLineage() != folder.lineage().bits()
                || (session != null && controller.getTerm() < session.controller.getTerm())) {
            connection.close();
            return;
        }
        endSession();
        session = new Session(welcome, connection);
        connection.open(ControllerMessage.parser(), session, CONTROLLER_SILENCE);
        controllerId = controller.getNodeId();
        lastControllerId = controllerId;
        registrar.sessionStarted();
        if (controller.getTerm() != lastTerm || ticksWithoutController >= TICKS_BEFORE_WARNING) {
            Event event =
                    Event.info("Node %d is the controller, in term %d".formatted(controllerId, controller.getTerm()));
            LOG.info("{}", event.text());
            events.accept(event);
        }
        lastTerm = controller.getTerm();
        ticksWithoutController = 0;

        heartbeat();
        if (folder.clusterId().equals(Optional.of(welcome.getClusterId()))) {
            registerIfNeeded();
        } else {
            loop.onDisk(() -> folder.joinCluster(welcome.getClusterId()), this::registerIfNeeded);
        }
        admin.sendWaiting();
    }

    private void tick() {
        thread.check();
        redialledThisTick = false;
        recordsStall.tick(HEARTBEAT_MILLIS, diskProgress.getAsLong());
        folderStall.tick(HEARTBEAT_MILLIS, loop.diskProgress());
        if (session == null) {
            discovery.askVoters();
            if (++ticksWithoutController == TICKS_BEFORE_WARNING) {
                LOG.warn("No controller yet: it takes a majority of the voters {}", membership.knownVoters());
            }
            return;
        }

        session.unansweredTicks++;
        heartbeat();
        registrar.tick();
        registerIfNeeded();
        admin.sendWaiting();
    }

    private void heartbeat() {
        thread.check();
        if (session == null || session.unansweredTicks > MAX_UNANSWERED_TICKS) {
            return;
        }
        Heartbeat.Builder heartbeat = Heartbeat.newBuilder()
                .setAppliedVersion(publisher.appliedVersion())
                .setDiskStalled(isDiskStalled())
                .setStopping(stopping);
        if (self.clusterVersion().has(Feature.CLUSTER_TIME)) {
            ReportCodec.add(clock.report(), heartbeat);
        }
        session.heartbeatsSentMillis.add(clock.monotonicMillis());
        send(NodeMessage.newBuilder().setHeartbeat(heartbeat).build());
    }

    private void registerIfNeeded() {
        if (session != null && !isDiskStalled()) {
            registrar.registerIfNeeded();
        }
    }

    private boolean isDiskStalled() {
        return recordsStall.isStalled() || folderStall.isStalled();
    }

    private <T> void sendInPieces(List<T> items, Function<List<T>, NodeMessage> encode) {
        for (int from = 0; from < items.size(); from += MAX_PARTITIONS_PER_CALL) {
            send(encode.apply(items.subList(from, Math.min(items.size(), from + MAX_PARTITIONS_PER_CALL))));
        }
    }

    private void imageChanged(ImageChange change) {
        self.follow(change.image().clusterVersion());
        publisher.offer(change);
        if (change.nodesChanged()) {
            releases.review();
            fencedNodes =
                    change.image().nodes().stream().filter(NodeInfo::fenced).count();
            if (ImagePublisher.epochOf(self, change.image()).isPresent()) {
                membership.nodesChanged(change.image());
                registrar.followVoters();
            }
            registerIfNeeded();
        }
    }

    private void send(NodeMessage message) {
        if (session != null) {
            session.connection.send(message, self.clusterVersion());
        }
    }

    private void endSession() {
        if (session != null) {
            session.connection.close();
            session = null;
            controllerId = NO_CONTROLLER;
            follower.feedEnded();
            admin.sessionEnded();
        }
    }

    private final class Finder implements ControllerDiscovery.Finder {
        @Override
        public Hello helloTo(int nodeId) {
            return self.helloTo(nodeId)
                    .setSession(SessionStart.newBuilder().setImageVersion(follower.version()))
                    .build();
        }

        @Override
        public void found(Welcome welcome, MessageChannel connection) {
            startSession(welcome, connection);
        }
    }

    private final class AdminSender implements ForwardedRequests.Sender {
        @Override
        public ClusterVersion clusterVersion() {
            return self.clusterVersion();
        }

        @Override
        public boolean isControllerBelow(ClusterVersion needed) {
            return session != null && session.agreedVersion < needed.level();
        }

        @Override
        public int controllerId() {
            return controllerId;
        }

        @Override
        public UpgradeStatus upgradeStatus() {
            return releases.statusOf(follower.image().orElseThrow());
        }

        @Override
        public boolean send(NodeMessage message) {
            ControllerLink.this.send(message);
            return session != null;
        }
    }

    private final class Session implements MessageChannel.Receiver<ControllerMessage> {
        final ControllerInfo controller;
        final String clusterId;
        final int agreedVersion;
        final MessageChannel connection;
        final Queue<Long> heartbeatsSentMillis = new ArrayDeque<>();
        int unansweredTicks;

        Session(Welcome welcome, MessageChannel connection) {
            this.controller = welcome.getController();
            this.clusterId = welcome.getClusterId();
            this.agreedVersion = welcome.getVersion();
            this.connection = connection;
        }

        @Override
        public void received(ControllerMessage message) {
            thread.check();
            unansweredTicks = 0;
            switch (message.getKindCase()) {
                case ENTRY -> follower.accept(message.getEntry());
                case IMAGE -> follower.accept(message.getImage(), clusterId);
                case ADMIN -> admin.answered(message.getAdmin());
                case REGISTER -> registrar.answered(message.getRegister());
                case SEAT -> registrar.answered(message.getSeat());
                case HEARTBEAT -> answered(message.getHeartbeat());
                case KIND_NOT_SET -> connection.reject("the controller sent a message of an unknown kind");
            }
        }

        private void answered(HeartbeatReply reply) {
            Long sentMillis = heartbeatsSentMillis.poll();
            if (sentMillis != null && reply.hasClusterMillis()) {
                clock.adopt(reply.getClusterMillis(), sentMillis);
            }
        }

        @Override
        public void closed() {
            thread.check();
            if (session == this) {
                endSession();
                discovery.lost(controller, !redialledThisTick);
                redialledThisTick = true;
            }
        }
    }
}
