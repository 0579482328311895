package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.Releases;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The controller's side of its session with one process. Belongs to the control loop. */
final class NodeSession implements MessageChannel.Receiver<NodeMessage> {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSession.class);

    /** Twice what a node keeps open, since it forgets the calls that time out. Past it the oldest goes unanswered. */
    private static final int MAX_HELD_REPLIES = 2048;

    /** What a session needs from the controller that holds it. */
    interface Host extends AdminTarget {
        /** The version of the committed image. */
        long version();

        /** That image's cluster version. */
        ClusterVersion clusterVersion();

        void heard(NodeSession session);

        void stalled(NodeSession session);

        CompletableFuture<RegistrationResult> register(Registration registration);

        CompletableFuture<SeatReply> seat(NodeSession session, SeatCall call);

        /** Whether the other voters make a majority without this one. */
        boolean canDoWithout(NodeSession voter);

        /** A reply is being held, or a node has applied more, so some may now be due. */
        void releaseReplies();

        void closed(NodeSession session);
    }

    private final ThreadOwner thread = new ThreadOwner("the controller's session with a node");
    private final int nodeId;
    private final UUID incarnation;
    private final RunningRelease running;
    private final Capacity capacity;
    private final MessageChannel connection;
    private final ImageFeed feed;
    private final ControlScheduler loop;
    private final Controller controller;
    private final Host host;
    private final Deque<HeldReply> held = new ArrayDeque<>();
    private long appliedVersion = ImagePublisher.NO_VERSION;
    private boolean sendingImage;
    private boolean seated;
    private boolean hasRegistered;
    private boolean wasDeferred;
    private long heardMillis = -1;
    private long caughtUpMillis = -1;

    NodeSession(Hello hello, MessageChannel connection, RecentEntries recent, ControlScheduler loop, Host host) {
        this.nodeId = hello.getNodeId();
        this.incarnation = Ids.decode(hello.getIncarnation());
        this.running = Releases.of(hello.getProcess());
        this.capacity = Capacity.decode(hello.getProcess().getCapacity());
        this.connection = connection;
        this.feed = new ImageFeed(recent, hello.getSession().getImageVersion());
        this.loop = loop;
        this.controller = host.controller();
        this.host = host;
    }

    int nodeId() {
        return nodeId;
    }

    UUID incarnation() {
        return incarnation;
    }

    /** Whether the process is a member of the Raft group, as far as it has reported. */
    boolean isSeated() {
        return seated;
    }

    void markSeated() {
        seated = true;
    }

    /** Whether the process is known to have no vote. */
    boolean isSeatless() {
        return hasRegistered && !seated;
    }

    /** When its last heartbeat came, by the wall clock, or -1. */
    long heardMillis() {
        return heardMillis;
    }

    /** When a heartbeat last showed it to have applied all that had committed, or -1. */
    long caughtUpMillis() {
        return caughtUpMillis;
    }

    long appliedVersion() {
        return appliedVersion;
    }

    /** Sends as much of the image as the node lacks and the connection has room for. */
    void sendImage() {
        thread.check();
        // A write can report room again before it returns. A node that could not read the image is about to be refused.
        if (sendingImage || !running.release().supports(host.clusterVersion())) {
            return;
        }
        sendingImage = true;
        while (connection.isWritable()) {
            Optional<ControllerMessage> next = feed.next();
            if (next.isEmpty()) {
                break;
            }
            send(next.get());
        }
        sendingImage = false;
    }

    /** Sends the replies whose change every live node has applied, and the asking node too, live or not. */
    void releaseReplies(long appliedEverywhere) {
        while (!held.isEmpty() && held.element().version() <= Math.min(appliedEverywhere, appliedVersion)) {
            sendReply(held.remove().reply());
        }
    }

    boolean holdsReplies() {
        return !held.isEmpty();
    }

    void close() {
        connection.close();
    }

    @Override
    public void received(NodeMessage message) {
        thread.check();
        switch (message.getKindCase()) {
            case HEARTBEAT -> heartbeat(message.getHeartbeat());
            case REGISTER -> register(message.getRegister());
            case ISR ->
                controller.proposeIsr(
                        nodeId, message.getIsr().getLeaderNodeEpoch(), ReportCodec.decode(message.getIsr()));
            case REPORT ->
                controller.report(nodeId, message.getReport().getNodeEpoch(), ReportCodec.decode(message.getReport()));
            case SEAT -> seat(message.getSeat());
            case CREATE, GROW, DELETE, FORWARDED -> administer(message);
            case KIND_NOT_SET -> connection.reject("node " + nodeId + " sent a message of an unknown kind");
        }
    }

    @Override
    public void writable() {
        sendImage();
    }

    @Override
    public void closed() {
        thread.check();
        host.closed(this);
    }

    private void heartbeat(Heartbeat heartbeat) {
        host.heard(this);
        heardMillis = loop.wallMillis();
        if (heartbeat.getAppliedVersion() >= host.version()) {
            caughtUpMillis = heardMillis;
        }
        HeartbeatReply.Builder reply = HeartbeatReply.newBuilder();
        controller
                .compareClock(nodeId, incarnation, ReportCodec.clockIn(heartbeat), loop.monotonicMillis())
                .ifPresent(reply::setClusterMillis);
        send(ControllerMessage.newBuilder().setHeartbeat(reply).build());
        if (heartbeat.getStopping()) {
            controller.beginControlledShutdown(nodeId, incarnation);
        }
        if (heartbeat.getDiskStalled()) {
            host.stalled(this);
        }
        if (heartbeat.getAppliedVersion() > appliedVersion) {
            appliedVersion = heartbeat.getAppliedVersion();
            host.releaseReplies();
        }
    }

    private void register(RegisterCall call) {
        hasRegistered = true;
        seated = call.getSeated();
        loop.when(
                host.register(ReportCodec.decode(nodeId, incarnation, running, capacity, call)),
                this::answerRegistration,
                busy -> send(ReportCodec.encode(RegistrationResult.ADMITTED)));
    }

    private void answerRegistration(RegistrationResult result) {
        boolean unseat = result.verdict() == RegistrationResult.Verdict.UNSEAT;
        if (unseat && !host.canDoWithout(this)) {
            // Without a majority no voter could ever be added back. The node sees in the image that it is not
            // registered, and asks again.
            send(ReportCodec.encode(RegistrationResult.ADMITTED));
            return;
        }
        if (result.verdict() == RegistrationResult.Verdict.DEFERRED && !wasDeferred) {
            wasDeferred = true;
            LOG.warn("{}", result.reason());
        }
        seated &= !unseat;
        send(ReportCodec.encode(result));
    }

    private void seat(SeatCall call) {
        seated &= call.getRunning();
        loop.when(host.seat(this, call), this::answerSeatCall, busy -> answerSeatCall(SeatReply.getDefaultInstance()));
    }

    private void answerSeatCall(SeatReply reply) {
        seated |= reply.getNext() == SeatReply.Next.SEATED;
        send(ControllerMessage.newBuilder().setSeat(reply).build());
    }

    private void administer(NodeMessage message) {
        AdminCall.Received<?, ?> received;
        try {
            received = AdminCalls.receive(message);
        } catch (MalformedException malformed) {
            connection.reject("node " + nodeId + " passed on a request that makes no sense: " + malformed.getMessage());
            return;
        }
        decide(received);
    }

    private <ResponseT> void decide(AdminCall.Received<?, ResponseT> received) {
        Consumer<AdminReply> deliver = received.call().waitsForNodes() ? this::hold : this::sendReply;
        loop.when(
                received.decide(host),
                response -> deliver.accept(received.reply(response)),
                busy -> sendReply(received.busyReply()));
    }

    /** Refusals are held too: a client that is told "already exists" goes on to use the topic. */
    private void hold(AdminReply reply) {
        if (held.size() == MAX_HELD_REPLIES) {
            held.remove();
        }
        held.add(new HeldReply(host.version(), reply));
        host.releaseReplies();
    }

    private void send(ControllerMessage message) {
        thread.check();
        connection.send(message, host.clusterVersion());
    }

    private void sendReply(AdminReply reply) {
        send(ControllerMessage.newBuilder().setAdmin(reply).build());
    }

    private record HeldReply(long version, AdminReply reply) {}
}
