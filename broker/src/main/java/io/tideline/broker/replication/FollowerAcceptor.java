package io.tideline.broker.replication;

import io.netty.channel.Channel;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.broker.network.GuardedLoop;
import io.tideline.broker.peer.ReplicationAcceptor;
import io.tideline.log.replication.FollowerSession;
import io.tideline.log.replication.Replicas;
import io.tideline.protocol.version.ClusterVersion;
import java.util.function.Supplier;

/** Attaches a follower node's new replication connection to this node's leader replicas. */
public final class FollowerAcceptor implements ReplicationAcceptor {
    private final GuardedLoop loop;
    private final Replicas replicas;
    private final Supplier<ClusterVersion> version;

    public FollowerAcceptor(GuardedLoop loop, Replicas replicas, Supplier<ClusterVersion> version) {
        this.version = version;
        this.loop = loop;
        this.replicas = replicas;
    }

    @Override
    public void accept(Channel channel, int followerId, long followerNodeEpoch) {
        loop.runHere(() -> {
            FollowerSession session = replicas.accept(
                    followerId,
                    followerNodeEpoch,
                    new ChannelLink<>(channel, ReplicationCodec::encodeToFollower, version));
            channel.pipeline()
                    .addLast(new ReplicationReceiver(
                            loop,
                            followerId,
                            new FrameDecoder(channel.alloc(), ReplicationCodec.MAX_FRAME_BYTES),
                            frame -> session.receive(ReplicationCodec.decodeToLeader(frame)),
                            session::close));
        });
    }
}
