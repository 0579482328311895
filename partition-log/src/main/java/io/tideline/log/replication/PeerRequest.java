package io.tideline.log.replication;

import com.google.protobuf.ByteString;

/**
 * A call of one node to another, or going the other way its answer. Replication does not look into it, and only lends its
 * connection, since a node takes one from each other node.
 */
public record PeerRequest(long id, ByteString content) implements ToLeader, ToFollower {}
