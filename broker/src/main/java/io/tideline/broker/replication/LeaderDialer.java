package io.tideline.broker.replication;

import io.netty.channel.Channel;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.ReplicationContext;
import io.tideline.protocol.version.ClusterVersion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a follower node connected to one leader node, and reconnects with backoff. Owned by the shard's loop. */
public final class LeaderDialer implements ReplicationContext.Dialing {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderDialer.class);

    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LONGEST_PAUSE_MILLIS = 1_000;

    private final GuardedLoop loop;
    private final int leaderNode;
    private final Supplier<CompletableFuture<Channel>> connect;
    private final LeaderSession session;
    private final Supplier<ClusterVersion> version;
    private @Nullable Channel channel;
    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private boolean stopped;

    private LeaderDialer(
            GuardedLoop loop,
            int leaderNode,
            Supplier<CompletableFuture<Channel>> connect,
            LeaderSession session,
            Supplier<ClusterVersion> version) {
        this.loop = loop;
        this.leaderNode = leaderNode;
        this.connect = connect;
        this.session = session;
        this.version = version;
    }

    /** {@code connect} makes one attempt, and gives a channel on the loop that is past its handshake. */
    public static LeaderDialer start(
            GuardedLoop loop,
            int leaderNode,
            Supplier<CompletableFuture<Channel>> connect,
            LeaderSession session,
            Supplier<ClusterVersion> version) {
        LeaderDialer dialer = new LeaderDialer(loop, leaderNode, connect, session, version);
        loop.execute(dialer::dial);
        return dialer;
    }

    @Override
    public void stop() {
        stopped = true;
        if (channel != null) {
            channel.flush().close();
        }
    }

    private void dial() {
        if (stopped) {
            return;
        }
        connect.get()
                .whenComplete((connected, failure) -> loop.execute(() -> {
                    if (connected != null) {
                        use(connected);
                    } else {
                        LOG.debug("Cannot reach node {} to follow it", leaderNode, failure);
                        dialLater();
                    }
                }));
    }

    private void use(Channel connected) {
        if (stopped) {
            connected.close();
            return;
        }
        channel = connected;
        long connectedNanos = System.nanoTime();
        connected.config().setRecvByteBufAllocator(FrameDecoder.largeReads());
        connected
                .pipeline()
                .addLast(new ReplicationReceiver(
                        loop,
                        leaderNode,
                        new FrameDecoder(connected.alloc(), ReplicationCodec.MAX_FRAME_BYTES),
                        frame -> session.receive(ReplicationCodec.decodeToFollower(frame)),
                        () -> onClosed(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - connectedNanos))));
        session.onConnected(new ChannelLink<>(connected, ReplicationCodec::encodeToLeader, version));
    }

    private void onClosed(long lastedMillis) {
        channel = null;
        session.onDisconnected();
        if (lastedMillis > LONGEST_PAUSE_MILLIS) {
            pauseMillis = FIRST_PAUSE_MILLIS;
        }
        dialLater();
    }

    private void dialLater() {
        loop.schedule(this::dial, pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }
}
