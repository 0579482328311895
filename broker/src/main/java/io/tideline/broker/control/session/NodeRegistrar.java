package io.tideline.broker.control.session;

import io.tideline.broker.event.Event;
import io.tideline.broker.folder.FolderState;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.startup.DecommissionedException;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.image.ClusterImage;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers a node with each controller in turn, and asks for a voter's seat, which is its membership of the Raft
 * group. Belongs to the control loop.
 */
final class NodeRegistrar {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRegistrar.class);

    /** Far longer than it takes to fence a process that has died or frozen. */
    private static final int MAX_CONTESTED_TICKS = 25;

    private final LinkedNode node;
    private final PeerIdentity self;
    private final FolderState folder;
    private final ImageFollower follower;
    private final QuorumMembership membership;
    private final Consumer<NodeMessage> send;

    // These four are about the present session.
    private boolean registering;
    private boolean hasAsked;
    private boolean askingForSeat;
    private volatile boolean seated;

    /** Limits the node to one registration per tick, in case something keeps getting it fenced. */
    private boolean askedThisTick;

    private boolean unseating;
    private int contestedTicks;
    private String lastReasonToWait = "";

    NodeRegistrar(PeerIdentity self, LinkedNode node, ImageFollower follower, Consumer<NodeMessage> send) {
        this.self = self;
        this.node = node;
        this.folder = node.folder();
        this.membership = node.membership();
        this.follower = follower;
        this.send = send;
    }

    /** For any thread. */
    boolean isSeated() {
        return seated;
    }

    void sessionStarted() {
        registering = false;
        hasAsked = false;
        askingForSeat = false;
        seated = false;
    }

    void tick() {
        askedThisTick = false;
        followVoters();
    }

    /** Has the node join or leave the voters, as the latest image says. */
    void followVoters() {
        ClusterImage image = follower.image().orElse(null);
        if (image == null || !isLive()) {
            return;
        }
        membership.reconcile(image);
        boolean leaving = image.voters()
                .filter(voters -> voters.leaving() == self.nodeId())
                .isPresent();
        seated &= !leaving && membership.isVoterRunning();
        if (!leaving && !seated && !askingForSeat) {
            membership.seatRequest().ifPresent(call -> {
                askingForSeat = true;
                send.accept(NodeMessage.newBuilder().setSeat(call).build());
            });
        }
    }

    /**
     * Covers the first start and a fencing. A live node asks too, once in each session, so that voters that were
     * restored to older metadata refuse it.
     */
    void registerIfNeeded() {
        Optional<String> clusterId = folder.clusterId();
        if (registering || askedThisTick || unseating || (hasAsked && isLive()) || clusterId.isEmpty()) {
            return;
        }
        registering = true;
        hasAsked = true;
        askedThisTick = true;
        send.accept(ReportCodec.encode(new Registration(
                self.nodeId(),
                clusterId.get(),
                self.incarnation(),
                folder.history().having(follower.version()).having(folder.seen().version()),
                membership.hasVoter(),
                node.clientEndpoints(),
                node.peerEndpoint(),
                node.rack(),
                self.running(),
                self.capacity())));
    }

    void answered(RegisterReply reply) {
        registering = false;
        contestedTicks = reply.getVerdict() == RegisterReply.Verdict.CONTESTED ? contestedTicks + 1 : 0;
        if (reply.getVerdict() == RegisterReply.Verdict.RETIRED) {
            throw new DecommissionedException(reply.getReason());
        }
        if (reply.getVerdict() == RegisterReply.Verdict.REFUSED || contestedTicks > MAX_CONTESTED_TICKS) {
            throw new StartupException(reply.getReason());
        }
        if (reply.getVerdict() == RegisterReply.Verdict.ADMITTED) {
            explainWait(reply.getReason());
        }
        if (reply.getVerdict() == RegisterReply.Verdict.UNSEAT) {
            unseating = true;
            membership.unseat(reply.getReason(), () -> unseating = false);
        }
    }

    void answered(SeatReply reply) {
        askingForSeat = false;
        seated = reply.getNext() == SeatReply.Next.SEATED;
        membership.seatAnswered(reply);
    }

    private void explainWait(String reason) {
        if (!reason.isEmpty() && !reason.equals(lastReasonToWait)) {
            lastReasonToWait = reason;
            LOG.warn("{}", reason);
            node.events().accept(Event.warning(reason.replaceFirst("\\.$", "")));
        }
    }

    private boolean isLive() {
        return follower.image()
                .filter(image -> ImagePublisher.epochOf(self, image).isPresent())
                .isPresent();
    }
}
