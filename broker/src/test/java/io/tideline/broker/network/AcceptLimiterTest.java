package io.tideline.broker.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class AcceptLimiterTest {
    private static final int CLIENTS = 60;

    private final EventLoopGroup loops = Transport.newLoops("accept-test", 1);
    private final List<Socket> clients = new ArrayList<>();
    private final List<Channel> accepted = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
        loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @Test
    void clientsWaitInTheBacklogUntilSocketsHaveBeenClosed() throws IOException {
        Channel port = Transport.bind(
                Transport.listener(loops).handler(new AcceptLimiter(4)).childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accepted.add(channel);
                    }
                }),
                new Endpoint("127.0.0.1", 0),
                "any");
        InetSocketAddress bound = (InetSocketAddress) port.localAddress();
        while (clients.size() < CLIENTS) {
            clients.add(new Socket(bound.getAddress(), bound.getPort()));
        }

        await().until(() -> !port.config().isAutoRead());
        // A timer fires only after the loop has polled its sockets.
        loops.schedule(() -> {}, 1, TimeUnit.MILLISECONDS).syncUninterruptibly();
        // NIO accepts up to 16 before it reports any.
        assertThat(accepted).hasSizeBetween(4 + AcceptLimiter.SPARE_SOCKETS, 4 + AcceptLimiter.SPARE_SOCKETS + 15);

        await().until(() -> {
            accepted.forEach(Channel::close);
            return accepted.size() == CLIENTS;
        });
    }
}
