package io.tideline.broker.control;

import io.tideline.broker.control.session.AdminReply;
import io.tideline.broker.control.session.ControllerMessage;
import io.tideline.broker.control.session.Heartbeat;
import io.tideline.broker.control.session.HeartbeatReply;
import io.tideline.broker.control.session.NodeMessage;
import io.tideline.broker.control.session.RegisterCall;
import io.tideline.broker.control.session.SeatCall;
import io.tideline.broker.control.session.SeatReply;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.PeerConnection;
import io.tideline.metadata.controller.Admission;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.records.Id;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicOutcome;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** The controller's side of its session with one process. Belongs to the control loop. */
final class NodeSession implements PeerConnection.Receiver<NodeMessage> {
    private static final ControllerMessage HEARTBEAT_REPLY = ControllerMessage.newBuilder()
            .setHeartbeat(HeartbeatReply.getDefaultInstance())
            .build();

    /** Twice what a node keeps open, since it forgets the calls that time out. Past it the oldest goes unanswered. */
    private static final int MAX_HELD_REPLIES = 2048;

    /** What a session needs from the controller that holds it. */
    interface Host {
        /** The version of the committed image. */
        long version();

        void heard(NodeSession session);

        void stalled(NodeSession session);

        CompletableFuture<SeatReply> seat(NodeSession session, SeatCall call);

        /** Whether the other voters make a majority without this one. */
        boolean canDoWithout(NodeSession voter);

        /** A reply is being held, or a node has applied more, so some may now be due. */
        void releaseReplies();

        void closed(NodeSession session);
    }

    private final int nodeId;
    private final UUID incarnation;
    private final PeerConnection connection;
    private final ImageFeed feed;
    private final ControlLoop loop;
    private final Controller controller;
    private final Host host;
    private final Deque<HeldReply> held = new ArrayDeque<>();
    private long appliedVersion = ImagePublisher.NO_VERSION;
    private boolean feeding;
    private boolean seated;

    NodeSession(
            Hello hello,
            PeerConnection connection,
            RecentEntries recent,
            ControlLoop loop,
            Controller controller,
            Host host) {
        this.nodeId = hello.getNodeId();
        this.incarnation = Ids.decode(hello.getIncarnation());
        this.connection = connection;
        this.feed = new ImageFeed(recent, hello.getSession().getImageVersion());
        this.loop = loop;
        this.controller = controller;
        this.host = host;
    }

    int nodeId() {
        return nodeId;
    }

    UUID incarnation() {
        return incarnation;
    }

    /** Whether the process votes, as far as it has said. */
    boolean isSeated() {
        return seated;
    }

    long appliedVersion() {
        return appliedVersion;
    }

    /** Sends as much of the image as the node lacks and the connection has room for. */
    void feed() {
        // A write can report room again before it returns.
        if (feeding) {
            return;
        }
        feeding = true;
        while (connection.isWritable()) {
            Optional<ControllerMessage> next = feed.next();
            if (next.isEmpty()) {
                break;
            }
            connection.send(next.get());
        }
        feeding = false;
    }

    /** Sends the replies whose change every live node has applied, and the asking node too, live or not. */
    void releaseReplies(long appliedEverywhere) {
        while (!held.isEmpty() && held.element().version() <= Math.min(appliedEverywhere, appliedVersion)) {
            connection.send(ControllerMessage.newBuilder()
                    .setAdmin(held.remove().reply())
                    .build());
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
        switch (message.getKindCase()) {
            case HEARTBEAT -> heartbeat(message.getHeartbeat());
            case REGISTER -> register(message.getRegister());
            case ISR ->
                controller.proposeIsr(
                        nodeId, message.getIsr().getLeaderNodeEpoch(), CallCodec.decode(message.getIsr()));
            case REPORT ->
                controller.report(nodeId, message.getReport().getNodeEpoch(), ReportCodec.decode(message.getReport()));
            case SEAT ->
                loop.when(
                        host.seat(this, message.getSeat()),
                        this::answerSeatCall,
                        busy -> answerSeatCall(SeatReply.getDefaultInstance()));
            case CREATE ->
                answer(
                        message.getCreate().getRequestId(),
                        controller.createTopics(CallCodec.decode(message.getCreate())));
            case GROW ->
                answer(message.getGrow().getRequestId(), controller.growTopics(CallCodec.decode(message.getGrow())));
            case DELETE ->
                answer(
                        message.getDelete().getRequestId(),
                        controller.deleteTopics(CallCodec.decode(message.getDelete())));
            case KIND_NOT_SET -> connection.reject("node " + nodeId + " sent a message of an unknown kind");
        }
    }

    @Override
    public void writable() {
        feed();
    }

    @Override
    public void closed() {
        host.closed(this);
    }

    private void heartbeat(Heartbeat heartbeat) {
        host.heard(this);
        connection.send(HEARTBEAT_REPLY);
        if (heartbeat.getDiskStalled()) {
            host.stalled(this);
        }
        if (heartbeat.getAppliedVersion() > appliedVersion) {
            appliedVersion = heartbeat.getAppliedVersion();
            host.releaseReplies();
        }
    }

    private void register(RegisterCall call) {
        seated = call.getSeated();
        loop.when(
                controller.register(ReportCodec.decode(nodeId, incarnation, call)),
                this::answerRegistration,
                busy -> connection.send(ReportCodec.encode(Admission.ADMITTED)));
    }

    private void answerRegistration(Admission admission) {
        boolean unseat = admission.verdict() == Admission.Verdict.UNSEAT;
        if (unseat && !host.canDoWithout(this)) {
            // Without a majority no seat could ever be given again. The node sees that it is not in, and asks again.
            connection.send(ReportCodec.encode(Admission.ADMITTED));
            return;
        }
        seated &= !unseat;
        connection.send(ReportCodec.encode(admission));
    }

    private void answerSeatCall(SeatReply reply) {
        seated |= reply.getNext() == SeatReply.Next.SEATED;
        connection.send(ControllerMessage.newBuilder().setSeat(reply).build());
    }

    /** Refusals are held too: a client that is told "already exists" goes on to use the topic. */
    private void answer(Id requestId, CompletableFuture<List<TopicOutcome>> decided) {
        AdminReply.Builder reply = AdminReply.newBuilder().setRequestId(requestId);
        loop.when(
                decided,
                outcomes -> {
                    outcomes.forEach(outcome -> reply.addResults(CallCodec.encode(outcome)));
                    if (held.size() == MAX_HELD_REPLIES) {
                        held.remove();
                    }
                    held.add(new HeldReply(host.version(), reply.build()));
                    host.releaseReplies();
                },
                busy -> connection.send(ControllerMessage.newBuilder()
                        .setAdmin(reply.setBusy(true))
                        .build()));
    }

    private record HeldReply(long version, AdminReply reply) {}
}
