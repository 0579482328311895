package io.tideline.broker.network;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler.Sharable;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.HashSet;
import java.util.Set;

/**
 * Bounds the sockets that some ports have accepted and not yet closed. A connection is counted and refused on its own
 * event loop, but holds a file descriptor from the moment it is accepted, however far behind that loop is. At the
 * limit, new connections wait in the kernel's backlog, where they hold none. Safe for any thread.
 */
@Sharable
public final class AcceptLimiter extends ChannelInboundHandlerAdapter {
    /** Room for connections that are accepted only to be refused, or to displace another. */
    static final int SPARE_SOCKETS = 16;

    private final long maxSockets;
    private final Set<Channel> pausedPorts = new HashSet<>();
    private long sockets;

    public AcceptLimiter(int maxConnections) {
        this.maxSockets = (long) maxConnections + SPARE_SOCKETS;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        onAccepted(context.channel());
        ((Channel) accepted).closeFuture().addListener(closed -> onClosed());
        context.fireChannelRead(accepted);
    }

    public synchronized long sockets() {
        return sockets;
    }

    private synchronized void onAccepted(Channel port) {
        if (++sockets >= maxSockets) {
            pausedPorts.add(port);
            port.config().setAutoRead(false);
        }
    }

    private synchronized void onClosed() {
        if (--sockets < maxSockets) {
            for (Channel port : pausedPorts) {
                if (port.isOpen()) {
                    port.config().setAutoRead(true);
                }
            }
            pausedPorts.clear();
        }
    }
}
