package io.tideline.broker.peer;

import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;

/** An ordered connection between two nodes that carries protobuf messages. Used on one event loop. */
public interface MessageChannel {
    /** What a caller must keep a message within. */
    int MAX_FRAME_BYTES = 16 << 20;

    /** Takes what arrives on a connection. */
    interface Receiver<M> {
        void received(M message);

        void closed();

        /** The connection has room again after {@link #isWritable} was false. */
        default void writable() {}
    }

    /** Sends this side's part of the handshake, which no cluster version governs. */
    void greet(MessageLite greeting);

    /** Answers a {@link Hello}, and ends the connection. */
    void closeWith(Welcome message);

    /** Ends the handshake. From now on messages go to the receiver, and this much silence closes the connection. */
    <M> void open(Parser<M> parser, Receiver<M> receiver, Duration silence);

    /** Does nothing on a closed connection, and closes one whose other end has long stopped reading. */
    void send(Message message, ClusterVersion version);

    boolean isWritable();

    /** The receiver gets no more messages, and hears of the closing later, not from within this call. */
    void close();

    /** Closes the connection because of what came over it, and logs that once. */
    void reject(String why);
}
