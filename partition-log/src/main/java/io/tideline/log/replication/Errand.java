package io.tideline.log.replication;

import com.google.protobuf.ByteString;

/**
 * A request of one node's coordinators to another's, or going the other way its answer. It rides a replication
 * connection, since both ends live on the partitions' loop. Replication does not look into it.
 */
public record Errand(long id, ByteString content) implements ToLeader, ToFollower {
    /** Which part of a node a request is for. */
    public enum Subject {
        TRANSACTIONS(0),
        MONITORING(1);

        final byte code;

        Subject(int code) {
            this.code = (byte) code;
        }
    }
}
