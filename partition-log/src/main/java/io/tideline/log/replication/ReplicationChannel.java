package io.tideline.log.replication;

/** The sending end of one connection between two nodes. Messages arrive in order, up to some point. */
public interface ReplicationChannel<M> {
    /** Takes over any record bytes in the message, even if the connection has closed. */
    void send(M message);

    /** What has been sent is still delivered, if it can be. */
    void close();
}
