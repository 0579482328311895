package io.tideline.simulator;

import io.tideline.broker.control.session.ControlledShutdown;
import io.tideline.broker.control.session.ControllerLink;
import io.tideline.broker.control.session.LinkedNode;
import io.tideline.broker.control.session.SessionContext;
import io.tideline.broker.folder.FolderState;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.upgrade.RunningRelease;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One process's control plane: the production {@link ControllerLink} and controlled shutdown, on a simulated loop,
 * network and data folder.
 */
final class NodeControl {
    final SimulatedScheduler scheduler;
    final SessionContext context;
    final ControllerLink link;
    /** Null unless the process takes itself for the controller. */
    ControllerTerm term;

    NodeControl(World world, NodeProcess process, SerialExecutor folderThread) {
        Host host = process.host;
        Release release = host.release;
        long startedMillis = world.clock.nowMillis();
        FolderState folder = new SimulatedFolder(host, process.incarnation);
        this.scheduler = new SimulatedScheduler(world, process, process.controlLoop, folderThread);
        this.context = new SessionContext(
                scheduler,
                new SimulatedDialer(world, process),
                new PeerIdentity(
                        host.id,
                        folder,
                        () -> new RunningRelease(release, world.clock.nowMillis() - startedMillis),
                        Capacity.UNKNOWN));
        this.link = new ControllerLink(
                context,
                new LinkedNode(
                        Map.of(),
                        SimulatedDialer.addressOf(host.id),
                        "",
                        folder,
                        new VoterStandIn(world.voters, host),
                        process,
                        () -> process.store.progress().stamp(),
                        process.clock,
                        event -> {},
                        () -> Ids.random(world.random)));
        scheduler.execute(link::start);
    }

    /** Has other nodes take over, and goes on when that is done or has taken too long. */
    void handOver(Runnable then) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        scheduler.when(done, nothing -> then.run(), scheduler::fail);
        scheduler.execute(
                new ControlledShutdown(context, link, () -> term != null && term.sessions.handOver(), done)::start);
    }

    /** Passes a connection to whatever serves its purpose, as the peer port does. */
    void onHello(Hello hello, MessageChannel connection) {
        Welcome.Builder welcome = context.self().welcomeFor(hello);
        if (welcome.getRejection() != Rejection.REJECTION_NONE || hello.hasMeeting()) {
            connection.closeWith(welcome.build());
        } else if (hello.hasProbe()) {
            link.probed(hello.getProbe(), welcome, connection);
        } else if (term != null) {
            term.sessions.accept(hello, welcome, connection);
        } else {
            link.redirect(welcome, connection);
        }
    }
}
