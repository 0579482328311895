package io.tideline.log.replication;

import com.google.protobuf.ByteString;

/**
 * A request from one node to another, or in the other direction its response. Replication treats the content as opaque,
 * and only lends its connection, since a node accepts just one from each other node.
 */
public record PeerRequest(long id, ByteString content) implements ToLeader, ToFollower {}
