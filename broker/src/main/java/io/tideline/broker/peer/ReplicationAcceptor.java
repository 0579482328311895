package io.tideline.broker.peer;

import io.netty.channel.Channel;

/** Takes over the connections that followers make to this node. */
public interface ReplicationAcceptor {
    /**
     * Called on the channel's event loop, with the handshake done and no handlers but those of TLS. Handlers added before this
     * returns see every byte that the follower sends.
     */
    void accept(Channel channel, int followerId, long followerNodeEpoch);
}
