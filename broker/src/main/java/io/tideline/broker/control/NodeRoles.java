package io.tideline.broker.control;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.bootstrap.AddressClaims;
import io.tideline.broker.bootstrap.KnownVoters;
import io.tideline.broker.control.session.ActiveController;
import io.tideline.broker.control.session.ControlledShutdown;
import io.tideline.broker.control.session.ControllerLink;
import io.tideline.broker.control.session.LinkedNode;
import io.tideline.broker.control.session.SessionContext;
import io.tideline.broker.event.RecentEvents;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.PeerConnection;
import io.tideline.broker.peer.PeerDialer;
import io.tideline.broker.peer.PeerListener;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Releases;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.quorum.RaftRole;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * Wires this node's controller session to its voter, and routes each handshake to the one that it is for. Belongs to
 * the control loop.
 */
final class NodeRoles implements PeerListener.Greeter {
    private final AddressClaims claims;
    private final RecentEvents events = new RecentEvents();
    private final SessionContext context;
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
        this.context = new SessionContext(loop, new PeerDialer(loop, self), self.identity());
        this.voterLifecycle = new VoterLifecycle(config, loop, self, folder, known, claims, this::link, meters);
        this.link = new ControllerLink(
                context,
                new LinkedNode(
                        config.clientEndpoints(),
                        config.peerEndpoint(),
                        config.rack(),
                        folder,
                        voterLifecycle,
                        data.listener(),
                        data.diskProgress(),
                        data.clock(),
                        events::add,
                        UUID::randomUUID));
        self.identity()
                .whenSuperseded(
                        (clusterId, lineage) -> loop.execute(() -> voterLifecycle.supersede(clusterId, lineage)));
    }

    ControllerLink link() {
        return link;
    }

    VoterLifecycle voterLifecycle() {
        return voterLifecycle;
    }

    /** For any thread. */
    boolean isController() {
        return controller().isPresent();
    }

    /** For any thread. */
    RaftRole raftRole() {
        return voterLifecycle
                .localVoter()
                .map(localVoter -> localVoter.quorum().role())
                .orElse(RaftRole.NONE);
    }

    /** For any thread. */
    RecentEvents events() {
        return events;
    }

    void startControlledShutdown(CompletableFuture<Void> done) {
        new ControlledShutdown(
                        context,
                        link,
                        () -> controller().map(ActiveController::handOver).orElse(false),
                        done)
                .start();
    }

    /** Called once the loop has stopped. */
    void close() {
        link.close();
        voterLifecycle.localVoter().ifPresent(LocalVoter::close);
    }

    @Override
    public void noticed(Hello hello, String ownClusterId) {
        claims.greeted(hello, ownClusterId, link.appliedImage().orElse(null));
    }

    @Override
    public void greeted(Hello hello, Welcome.Builder welcome, PeerConnection connection) {
        switch (hello.getPurposeCase()) {
            case PROBE -> link.probed(hello.getProbe(), welcome, connection);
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
                controller()
                        .ifPresentOrElse(
                                controller -> controller.accept(hello, welcome, connection),
                                () -> link.redirect(welcome, connection));
            default -> connection.reject("its greeting has no purpose that this node knows");
        }
    }

    private Optional<ActiveController> controller() {
        return voterLifecycle.localVoter().flatMap(LocalVoter::controller);
    }
}
