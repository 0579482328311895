package io.tideline.broker.control;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.bootstrap.AddressClaims;
import io.tideline.broker.bootstrap.KnownVoters;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.PeerConnection;
import io.tideline.broker.peer.PeerListener;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Releases;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.quorum.RaftRole;

/** Starts the parts that this node plays, and routes each greeting to the one it is for. Belongs to the control loop. */
final class NodeRoles implements PeerListener.Greeter {
    private final AddressClaims claims;
    private final ControllerLink link;
    private final VoterLifecycle voterLifecycle;

    NodeRoles(
            ControlConfig config,
            ControlLoop loop,
            LocalPeer self,
            DataFolder folder,
            KnownVoters known,
            DataPlane data,
            MeterRegistry meters) {
        this.claims = new AddressClaims(config.nodeId(), known.listed());
        this.link = new ControllerLink(
                config,
                loop,
                self,
                folder,
                known,
                data,
                this::voterLifecycle,
                new SecondClusterWatch(config, loop, meters));
        this.voterLifecycle = new VoterLifecycle(config, loop, self, folder, known, claims, link, meters);
        self.whenSuperseded((clusterId, lineage) -> loop.execute(() -> voterLifecycle.supersede(clusterId, lineage)));
    }

    ControllerLink link() {
        return link;
    }

    VoterLifecycle voterLifecycle() {
        return voterLifecycle;
    }

    /** For any thread. */
    boolean isController() {
        return voterLifecycle.seat().flatMap(LocalVoter::controller).isPresent();
    }

    /** For any thread. */
    RaftRole raftRole() {
        return voterLifecycle.seat().map(seat -> seat.quorum().role()).orElse(RaftRole.NONE);
    }

    /** Called once the loop has stopped. */
    void close() {
        link.admin().close();
        voterLifecycle.seat().ifPresent(LocalVoter::close);
    }

    @Override
    public void noticed(Hello hello, String ownClusterId) {
        claims.greeted(hello, ownClusterId, link.appliedImage().orElse(null));
    }

    @Override
    public void greeted(Hello hello, Welcome.Builder welcome, PeerConnection connection) {
        switch (hello.getPurposeCase()) {
            case PROBE -> {
                connection.closeWith(welcome.build());
                link.announced(hello.getProbe());
            }
            case MEETING -> {
                link.controller().ifPresent(welcome::setController);
                if (welcome.getClusterId().isEmpty()
                        && !hello.getMeeting().hasFounding()
                        && !Releases.canFoundWith(hello.getProcess())) {
                    connection.closeWith(welcome.setRejection(Rejection.REJECTION_NO_COMMON_VERSION)
                            .build());
                    return;
                }
                connection.closeWith(voterLifecycle
                        .answer(hello.getMeeting())
                        .map(welcome::setMeeting)
                        .orElseGet(() -> welcome.setRejection(Rejection.REJECTION_NOT_A_VOTER))
                        .build());
            }
            case SESSION ->
                voterLifecycle
                        .seat()
                        .flatMap(LocalVoter::controller)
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
}
