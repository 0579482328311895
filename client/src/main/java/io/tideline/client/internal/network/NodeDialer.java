package io.tideline.client.internal.network;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Opens one socket. The name is looked up anew and off the loop, and each of its addresses is tried. */
final class NodeDialer {
    private static final int MAX_READ_BYTES = 256 * 1024;

    private final ClientLoop loop;
    private final Duration timeout;
    private final boolean keepsToLoopback;
    private List<InetAddress> found = List.of();

    NodeDialer(ClientLoop loop, ClientSettings settings) {
        this.loop = loop;
        this.timeout = settings.connectTimeout();
        this.keepsToLoopback = settings.keepsToLoopback();
    }

    /** What the name stands for. Empty until it has been looked up. */
    List<InetAddress> hosts() {
        return found;
    }

    /** A clause for a message. */
    static String describe(Throwable failure) {
        Throwable cause = ClientErrors.causeOf(failure);
        if (cause instanceof UnknownHostException) {
            return "unknown host";
        }
        if (cause instanceof ClosedChannelException) {
            return "it closed the connection";
        }
        // Netty appends the address, which the caller names already.
        return Objects.requireNonNullElse(cause.getMessage(), "the connection broke")
                .replaceFirst(": \\S*/\\S*$", "")
                .toLowerCase(Locale.ROOT);
    }

    /** Completes on the loop. */
    CompletableFuture<Channel> dial(Endpoint address, NodeConnection reader) {
        CompletableFuture<Channel> opened = new CompletableFuture<>();
        ClientLoop.BLOCKING_TASKS.execute(() -> {
            try {
                List<InetAddress> hosts = List.of(InetAddress.getAllByName(address.host()));
                loop.execute(() -> {
                    found = hosts;
                    List<InetAddress> allowed = hosts.stream()
                            .filter(host -> !keepsToLoopback || host.isLoopbackAddress())
                            .toList();
                    if (allowed.isEmpty()) {
                        opened.completeExceptionally(notOnLoopback(address));
                    } else {
                        dial(allowed, address.port(), reader, opened);
                    }
                });
            } catch (UnknownHostException e) {
                loop.execute(() -> opened.completeExceptionally(e));
            }
        });
        return opened;
    }

    private static RejectedConnectionException notOnLoopback(Endpoint address) {
        return new RejectedConnectionException(
                address,
                "it is not on loopback, and PLAIN without TLS would send it the password in the clear",
                "Use TLS or SCRAM, or on a network that you trust set %s=true."
                        .formatted(ClientSettings.TRUSTED_NETWORK_KEY));
    }

    private void dial(List<InetAddress> hosts, int port, NodeConnection reader, CompletableFuture<Channel> opened) {
        if (!reader.isUsable()) {
            return;
        }
        ChannelFuture attempt = new Bootstrap()
                .group(loop.events())
                .channel(NioSocketChannel.class)
                .disableResolver()
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(1024, 2048, MAX_READ_BYTES))
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int)
                        Math.max(1, timeout.toMillis() / Math.min(2, hosts.size())))
                .handler(new ResponseFrameDecoder(reader))
                .connect(hosts.get(0), port);
        attempt.addListener(done -> {
            if (attempt.isSuccess()) {
                opened.complete(attempt.channel());
            } else if (hosts.size() > 1) {
                dial(hosts.subList(1, hosts.size()), port, reader, opened);
            } else {
                opened.completeExceptionally(attempt.cause());
            }
        });
    }
}
