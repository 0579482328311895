package io.tideline.log.replication;

import com.google.protobuf.ByteString;

/**
 * A request of one node's coordinators to another's, or going the other way its answer. It rides a replication
 * connection, since both ends live on the partitions' loop. Replication does not look into it.
 */
public record Errand(long id, ByteString content) implements ToLeader, ToFollower {}
