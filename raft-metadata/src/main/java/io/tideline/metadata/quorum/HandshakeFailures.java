package io.tideline.metadata.quorum;

import io.tideline.protocol.text.UserText;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why the Raft port refused a TLS handshake, which gRPC tells nobody. An address is named once, and again only
 * after a handshake from it has succeeded. Owned by the port's event loop.
 */
final class HandshakeFailures {
    private static final Logger LOG = LoggerFactory.getLogger(HandshakeFailures.class);
    private static final int MAX_ADDRESSES = 256;

    private final Set<InetAddress> named = new HashSet<>();

    /** Does nothing for a connection without TLS. */
    void watch(Channel channel, InetAddress from) {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls == null) {
            return;
        }
        tls.handshakeFuture().addListener(handshake -> {
            if (handshake.isSuccess()) {
                named.remove(from);
            } else if (handshake.cause() instanceof SSLException failure
                    && named.size() < MAX_ADDRESSES
                    && named.add(from)) {
                // The reason may quote a stranger's certificate or bytes.
                LOG.warn(
                        "TLS from {} to the Raft port has failed: {}",
                        from.getHostAddress(),
                        UserText.quote(String.valueOf(failure.getMessage())));
            }
        });
    }
}
