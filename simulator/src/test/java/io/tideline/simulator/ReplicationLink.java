package io.tideline.simulator;

import io.tideline.log.replication.Feed;
import io.tideline.log.replication.Link;
import io.tideline.log.replication.Surroundings;
import io.tideline.log.replication.Upstream;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Keeps a follower connected to a leader's process, as the real dialler does. */
final class ReplicationLink implements Surroundings.Dialing {
    private final World world;
    private final NodeProcess follower;
    private final Host leader;
    private final long nodeEpoch;
    private final Upstream upstream;
    private Network.End end;
    private long pauseMillis = 20;
    private boolean stopped;

    ReplicationLink(World world, NodeProcess follower, Host leader, long nodeEpoch, Upstream upstream) {
        this.world = world;
        this.follower = follower;
        this.leader = leader;
        this.nodeEpoch = nodeEpoch;
        this.upstream = upstream;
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
        if (stopped || !follower.link.takesForRegistered(there)) {
            dialLater();
            return;
        }
        Network.End near = world.network.connect(follower, there, process -> process.loop);
        Network.End far = near.other();
        AtomicReference<Feed> feed = new AtomicReference<>();
        near.send(() -> {
            feed.set(there.replicas.accept(follower.host.id, nodeEpoch, linkOver(far, upstream::receive)));
            far.onClosed(feed.get()::close);
        });
        near.onClosed(() -> {
            upstream.onDisconnected();
            dialLater();
        });
        end = near;
        pauseMillis = 20;
        upstream.onConnected(linkOver(near, message -> feed.get().receive(message)));
    }

    private void dialLater() {
        follower.schedule(this::dial, pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, 1_000);
    }

    /** No message is damaged on the way, so one that its receiver finds malformed fails the run. */
    private static <M> Link<M> linkOver(Network.End from, Consumer<M> receiver) {
        return new Link<>() {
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
