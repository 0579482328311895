package io.tideline.log.replication;

/** The sending end of one connection between two nodes. Messages arrive in order, up to some point. */
public interface Link<M> {
    /** Takes over any record bytes in the message. */
    void send(M message);

    void close();
}
