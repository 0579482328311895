package io.tideline.broker.listener;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.listener.ListenerMeters.Cause;
import io.tideline.broker.tls.TlsEndpoint;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Admits or refuses a client's new connection, and builds its channel's pipeline. Runs on the channel's event loop. */
final class ConnectionSetup {
    private ConnectionSetup() {}

    /** Starts to serve a channel, or closes it if it is over a limit on connections. */
    static void serve(Channel channel, Listener listener, @Nullable TlsEndpoint tls, ListenerContext context) {
        ClientConnection connection = new ClientConnection(channel, listener, context);
        Optional<String> refusal = admit(connection, context);
        if (refusal.isPresent()) {
            connection.refuse(Cause.TOO_MANY, null, refusal.get());
            return;
        }
        ListenerLimits limits = context.limits();
        // A failed write must not close the channel: acks=0 requests may still be in the socket.
        channel.config().setAutoClose(false);
        if (tls != null) {
            SslHandler handler = tls.newServerHandler(channel.alloc(), listener.clientAuth());
            handler.setHandshakeTimeoutMillis(limits.loginTimeout().toMillis());
            channel.pipeline().addLast(new HandshakeBytes(connection.memory(), handler), handler);
        }
        channel.pipeline()
                .addLast(new IdleStateHandler(true, 0, 0, limits.maxIdle().toMillis(), TimeUnit.MILLISECONDS))
                .addLast(connection);
    }

    /** Counts the connection, and delays its first read as the connection rate requires. Returns why it is refused. */
    private static Optional<String> admit(ClientConnection connection, ListenerContext context) {
        Channel channel = connection.channel();
        ConnectionTable table = context.connectionQuotas().connections();
        Optional<String> refusal = table.admit(connection.memory());
        if (refusal.isPresent()) {
            return refusal;
        }
        channel.closeFuture().addListener(closed -> table.remove(connection.memory()));
        // Checked second, or an address that is at its connection limit could use up the node's connection rate.
        ConnectionRate.Turn turn =
                context.connectionRate().take(connection.memory().address());
        if (turn.refusal().isEmpty() && turn.waitNanos() > 0) {
            channel.config().setAutoRead(false);
            channel.eventLoop().schedule(connection::advance, turn.waitNanos(), TimeUnit.NANOSECONDS);
        }
        return turn.refusal();
    }
}
