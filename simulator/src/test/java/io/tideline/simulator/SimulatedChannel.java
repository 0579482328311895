package io.tideline.simulator;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.records.SchemaVersions;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.function.Consumer;

/** One end of a control connection between two processes. Messages cross the simulated network as bytes. */
final class SimulatedChannel implements MessageChannel {
    private final Network.End end;
    private final SimulatedScheduler loop;
    private SimulatedChannel other;
    private Reader<?> reader;
    private long heardMillis;

    private record Reader<M>(Parser<M> parser, Receiver<M> receiver) {
        void read(ByteString frame) {
            try {
                receiver.received(parser.parseFrom(frame));
            } catch (InvalidProtocolBufferException garbage) {
                throw new AssertionError("A node was sent a message that it did not expect", garbage);
            }
        }
    }

    private SimulatedChannel(Network.End end, SimulatedScheduler loop) {
        this.end = end;
        this.loop = loop;
        end.onClosed(() -> {
            if (reader != null) {
                loop.run(reader.receiver()::closed);
            }
        });
    }

    /**
     * Returns the end of the process that dials. The other process is given its own, and the greeting that comes over
     * it.
     */
    static SimulatedChannel connect(Network network, NodeProcess from, NodeProcess to) {
        Network.End end = network.connect(from, to, process -> process.controlLoop);
        SimulatedChannel near = new SimulatedChannel(end, from.control.scheduler);
        SimulatedChannel far = new SimulatedChannel(end.other(), to.control.scheduler);
        near.other = far;
        far.other = near;
        far.expect(Hello.parser(), hello -> to.control.onHello(hello, far), () -> {});
        return near;
    }

    /** For the handshake. */
    <M> void expect(Parser<M> parser, Consumer<M> onMessage, Runnable onClosed) {
        reader = new Reader<>(parser, new Receiver<>() {
            @Override
            public void received(M message) {
                onMessage.accept(message);
            }

            @Override
            public void closed() {
                onClosed.run();
            }
        });
    }

    @Override
    public void greet(MessageLite greeting) {
        write(greeting);
    }

    @Override
    public void closeWith(Welcome message) {
        write(message);
        close();
    }

    @Override
    public <M> void open(Parser<M> parser, Receiver<M> receiver, Duration silence) {
        reader = new Reader<>(parser, receiver);
        heardMillis = loop.monotonicMillis();
        closeAfterSilence(silence.toMillis());
    }

    @Override
    public void send(Message message, ClusterVersion version) {
        SchemaVersions.check(message, version);
        write(message);
    }

    @Override
    public boolean isWritable() {
        return end.isOpen();
    }

    @Override
    public void close() {
        end.close();
    }

    /** No message is damaged on the way, so this is always a fault of the sender or of the receiver. */
    @Override
    public void reject(String why) {
        throw new AssertionError("A connection was rejected: " + why);
    }

    private void write(MessageLite message) {
        ByteString frame = message.toByteString();
        end.send(() -> other.receive(frame));
    }

    private void receive(ByteString frame) {
        heardMillis = loop.monotonicMillis();
        loop.run(() -> reader.read(frame));
    }

    private void closeAfterSilence(long limitMillis) {
        long leftMillis = heardMillis + limitMillis - loop.monotonicMillis();
        if (leftMillis <= 0) {
            close();
        } else if (end.isOpen()) {
            loop.after(leftMillis, () -> closeAfterSilence(limitMillis));
        }
    }
}
