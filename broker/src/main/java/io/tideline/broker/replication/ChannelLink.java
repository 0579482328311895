package io.tideline.broker.replication;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.tideline.log.replication.ReplicationChannel;
import io.tideline.protocol.version.ClusterVersion;
import java.util.List;
import java.util.function.Supplier;

/** Sends messages over a channel, from its event loop. All that one turn of the loop sends goes in one system call. */
final class ChannelLink<M> implements ReplicationChannel<M> {
    interface Encoder<M> {
        List<ByteBuf> encode(M message, ByteBufAllocator allocator, ClusterVersion version);
    }

    private final Channel channel;
    private final Encoder<M> encoder;
    private final Supplier<ClusterVersion> version;
    private boolean flushDue;

    ChannelLink(Channel channel, Encoder<M> encoder, Supplier<ClusterVersion> version) {
        this.version = version;
        this.channel = channel;
        this.encoder = encoder;
    }

    @Override
    public void send(M message) {
        for (ByteBuf part : encoder.encode(message, channel.alloc(), version.get())) {
            channel.write(part, channel.voidPromise());
        }
        if (!flushDue) {
            flushDue = true;
            channel.eventLoop().execute(() -> {
                flushDue = false;
                channel.flush();
            });
        }
    }

    @Override
    public void close() {
        channel.flush().close();
    }
}
