package io.tideline.broker.replication;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.tideline.log.replication.Link;
import java.util.List;
import java.util.function.BiFunction;

/** Sends messages over a channel, from its event loop. All that one turn of the loop sends goes in one system call. */
final class ChannelLink<M> implements Link<M> {
    private final Channel channel;
    private final BiFunction<M, ByteBufAllocator, List<ByteBuf>> encoder;
    private boolean flushDue;

    ChannelLink(Channel channel, BiFunction<M, ByteBufAllocator, List<ByteBuf>> encoder) {
        this.channel = channel;
        this.encoder = encoder;
    }

    @Override
    public void send(M message) {
        for (ByteBuf part : encoder.apply(message, channel.alloc())) {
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
