package io.tideline.testkit;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Endpoint;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A connection that the network has accepted, and its other half to the real listener. Belongs to the network's loop. */
final class RelayedConnection {
    private final NetworkLink link;
    private final Endpoint target;
    private final boolean readsRequests;
    private final LinkFaults faults;
    private final Channel caller;
    private final Flow outward;
    private final Flow back;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private @Nullable Channel callee;

    RelayedConnection(NetworkLink link, Endpoint target, boolean readsRequests, LinkFaults faults, Channel caller) {
        this.link = link;
        this.target = target;
        this.readsRequests = readsRequests;
        this.faults = faults;
        this.caller = caller;
        this.outward = new Flow(link, faults, caller.eventLoop());
        this.back = new Flow(link.reversed(), faults, caller.eventLoop());
        caller.pipeline().addLast(outward);
        back.deliverTo(caller);
        caller.closeFuture().addListener(closed -> endIfBothClosed());
    }

    CompletableFuture<Void> ended() {
        return ended;
    }

    /** Does whatever the present faults allow. */
    void proceed() {
        if (callee == null && caller.isOpen() && faults.connects(link)) {
            dial();
        }
        outward.reconsider();
        back.reconsider();
    }

    void close() {
        caller.close();
        if (callee != null) {
            callee.close();
        }
    }

    private void dial() {
        ChannelFuture dialling = Transport.dialer(caller.eventLoop())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (readsRequests) {
                            AcknowledgementDropper.install(channel.pipeline(), link.to(), faults);
                        }
                        channel.pipeline().addLast(back);
                    }
                })
                .connect(new InetSocketAddress(target.host(), target.port()));
        callee = dialling.channel();
        dialling.addListener(dialled -> {
            if (dialled.isSuccess()) {
                outward.deliverTo(dialling.channel());
            } else {
                back.end();
            }
        });
        callee.closeFuture().addListener(closed -> endIfBothClosed());
    }

    private void endIfBothClosed() {
        if (!caller.isOpen() && (callee == null || !callee.isOpen())) {
            outward.abandon();
            back.abandon();
            ended.complete(null);
        }
    }
}
