package io.tideline.simulator;

import io.tideline.log.replication.FollowerSession;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.ReplicationChannel;
import io.tideline.log.replication.ReplicationContext;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Keeps a follower connected to a leader's process, as the real dialler does. */
final class ReplicationLink implements ReplicationContext.Dialing {
    private final World world;
    private final NodeProcess follower;
    private final Host leader;
    private final long nodeEpoch;
    private final LeaderSession session;
    private Network.End end;
    private long pauseMillis = 20;
    private boolean stopped;

    ReplicationLink(World world, NodeProcess follower, Host leader, long nodeEpoch, LeaderSession session) {
        this.world = world;
        this.follower = follower;
        this.leader = leader;
        this.nodeEpoch = nodeEpoch;
        this.session = session;
        dial();
    }

    @Override
    public void stop() {
        stopped = true;
        if (end != null) {
            end.close();
        }
    }

    private void dial() {
        if (!stopped) {
            world.network.dial(follower, leader, process -> process.loop, this::use, failure -> dialLater());
        }
    }

    private void use(NodeProcess there) {
        // Only the process that has registered as the leader will do.
        if (stopped
                || !follower.image().node(leader.id).orElseThrow().incarnation().equals(there.incarnation)) {
            dialLater();
            return;
        }
        Network.End near = world.network.connect(follower, there, process -> process.loop);
        Network.End far = near.other();
        AtomicReference<FollowerSession> accepted = new AtomicReference<>();
        near.send(() -> {
            accepted.set(there.replicas.accept(follower.host.id, nodeEpoch, linkOver(far, session::receive)));
            far.onClosed(accepted.get()::close);
        });
        near.onClosed(() -> {
            session.onDisconnected();
            dialLater();
        });
        end = near;
        pauseMillis = 20;
        session.onConnected(linkOver(near, message -> accepted.get().receive(message)));
    }

    private void dialLater() {
        follower.schedule(this::dial, pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, 1_000);
    }

    /** No message is damaged on the way, so one that its receiver finds malformed fails the run. */
    private static <M> ReplicationChannel<M> linkOver(Network.End from, Consumer<M> receiver) {
        return new ReplicationChannel<>() {
            @Override
            public void send(M message) {
                from.send(() -> receiver.accept(message));
            }

            @Override
            public void close() {
                from.close();
            }
        };
    }
}
