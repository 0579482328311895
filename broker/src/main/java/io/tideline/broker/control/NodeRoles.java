package io.tideline.broker.control;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.founding.Founding;
import io.tideline.broker.founding.VoterMeetings;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.PeerConnection;
import io.tideline.broker.peer.PeerListener;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.quorum.Voter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts the parts that this node plays, and routes each greeting to the one it is for. Belongs to the control loop. */
final class NodeRoles implements PeerListener.Greeter, VoterMeetings.Listener {
    private final ControlConfig config;
    private final ControlLoop loop;
    private final LocalPeer self;
    private final DataFolder folder;
    private final MeterRegistry meters;
    private final ControllerLink link;
    private @Nullable VoterMeetings meetings;
    private volatile @Nullable VoterSeat seat;

    NodeRoles(
            ControlConfig config,
            ControlLoop loop,
            LocalPeer self,
            DataFolder folder,
            ImageListener listener,
            MeterRegistry meters) {
        this.config = config;
        this.loop = loop;
        this.self = self;
        this.folder = folder;
        this.meters = meters;
        this.link = new ControllerLink(config, loop, self, folder, listener, this::controllerGone);
    }

    ControllerLink link() {
        return link;
    }

    /** For any thread. */
    boolean isController() {
        return seat().flatMap(VoterSeat::controller).isPresent();
    }

    void startAsBroker() {
        link.start();
    }

    /** A voter looks for a controller only once it knows which cluster it is of. */
    void startAsVoter(Optional<Founding> stored) {
        VoterMeetings voters = new VoterMeetings(loop, self, folder, config.raftEndpoint(), config.voters(), this);
        meetings = voters;
        stored.ifPresentOrElse(voters::resume, voters::found);
    }

    /** Called once the loop has stopped. */
    void close() {
        link.admin().close();
        seat().ifPresent(VoterSeat::close);
    }

    @Override
    public void founded(Founding founding) {
        VoterSeat taken = new VoterSeat(config, loop, self, founding, VoterMeetings.quorumFolder(folder), meters);
        seat = taken;
        loop.when(taken.quorum().started(), nothing -> requireNonNull(meetings).greetOthers(), loop::fail);
        link.start();
    }

    @Override
    public void voterStarted(Voter voter) {
        seat().ifPresent(taken -> taken.quorum().voterStarted(voter));
    }

    @Override
    public void greeted(Hello hello, Welcome.Builder welcome, PeerConnection connection) {
        switch (hello.getPurposeCase()) {
            case PROBE -> {
                connection.closeWith(welcome.build());
                link.announced(hello.getProbe());
            }
            case MEETING ->
                connection.closeWith(
                        meetings == null
                                ? welcome.setRejection(Rejection.REJECTION_NOT_A_VOTER)
                                        .build()
                                : welcome.setMeeting(meetings.answer(hello.getMeeting()))
                                        .build());
            case SESSION ->
                seat().flatMap(VoterSeat::controller)
                        .ifPresentOrElse(
                                controller -> controller.accept(hello, welcome, connection),
                                () -> redirect(welcome, connection));
            default -> connection.reject("its greeting has no purpose that this node knows");
        }
    }

    private void redirect(Welcome.Builder welcome, PeerConnection connection) {
        link.controller().ifPresent(welcome::setController);
        connection.closeWith(
                welcome.setRejection(Rejection.REJECTION_NOT_CONTROLLER).build());
    }

    private void controllerGone(int nodeId) {
        seat().ifPresent(taken -> taken.quorum().voterGone(nodeId));
    }

    private Optional<VoterSeat> seat() {
        return Optional.ofNullable(seat);
    }
}
