package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** The encoding of the calls between nodes about transactions. */
final class TransactionCalls {
    /** From a partition leader to a coordinator: verify, or add, the partitions that a producer is writing to. */
    record Include(String id, ProducerIdAndEpoch sender, TransactionPartitions scope, boolean adds) {}

    /** From a coordinator to a partition leader. The response lists the partitions in which the marker is committed. */
    record Mark(Marker marker, List<PartitionId> partitions) {}

    /** A producer that has a transaction open in a partition. */
    record Opening(long producerId, PartitionId partition) {}

    /** Asks the coordinator of one partition of the transaction topic which of these open transactions it will end. */
    record Claim(int coordinator, List<Opening> openings) {}

    interface Server {
        void include(Include request, Consumer<TransactionResult> reply);

        void mark(Mark request, Consumer<List<PartitionId>> reply);

        void claim(Claim request, Consumer<List<Opening>> reply);
    }

    private TransactionCalls() {}

    static ByteBuffer encode(Include request) {
        return write(PeerApi.VERIFY_TRANSACTION, out -> {
            out.writeString(request.id());
            request.sender().write(out);
            request.scope().write(out);
            out.writeBool(request.adds());
        });
    }

    static ByteBuffer encode(Mark request) {
        return write(PeerApi.WRITE_MARKERS, out -> {
            out.writeInt64(request.marker().producerId());
            out.writeInt16(request.marker().producerEpoch());
            out.writeBool(request.marker().commits());
            out.writeInt32(request.marker().coordinatorEpoch());
            out.writeInt64(request.marker().serial());
            TransactionPartitions.writePartitions(out, request.partitions());
        });
    }

    static ByteBuffer encode(Claim request) {
        return write(PeerApi.CLAIM_TRANSACTIONS, out -> {
            out.writeInt32(request.coordinator());
            writeOpenings(out, request.openings());
        });
    }

    static void serve(PeerCalls calls, Server server) {
        calls.serve(PeerApi.VERIFY_TRANSACTION, (request, answer) -> {
            MessageReader in = Versioned.open(request);
            server.include(
                    new Include(
                            in.readString(),
                            ProducerIdAndEpoch.read(in),
                            TransactionPartitions.read(in),
                            in.readBool()),
                    result -> answer.accept(write(PeerApi.VERIFY_TRANSACTION, out -> {
                        out.writeInt16(result.error().code());
                        result.holder().write(out);
                        out.writeInt64(result.serial());
                    })));
        });
        calls.serve(PeerApi.WRITE_MARKERS, (request, answer) -> {
            MessageReader in = Versioned.open(request);
            server.mark(
                    new Mark(
                            new Marker(in.readInt64(), in.readInt16(), in.readBool(), in.readInt32(), in.readInt64()),
                            TransactionPartitions.readPartitions(in)),
                    done -> answer.accept(
                            write(PeerApi.WRITE_MARKERS, out -> TransactionPartitions.writePartitions(out, done))));
        });
        calls.serve(PeerApi.CLAIM_TRANSACTIONS, (request, answer) -> {
            MessageReader in = Versioned.open(request);
            server.claim(
                    new Claim(in.readInt32(), readOpenings(in)),
                    claimed -> answer.accept(write(PeerApi.CLAIM_TRANSACTIONS, out -> writeOpenings(out, claimed))));
        });
    }

    static TransactionResult resultIn(ByteBuffer answer) {
        MessageReader in = Versioned.open(answer);
        return new TransactionResult(ErrorCode.of(in.readInt16()), ProducerIdAndEpoch.read(in), in.readInt64());
    }

    static List<PartitionId> markedIn(ByteBuffer answer) {
        return TransactionPartitions.readPartitions(Versioned.open(answer));
    }

    static List<Opening> claimedIn(ByteBuffer answer) {
        return readOpenings(Versioned.open(answer));
    }

    private static void writeOpenings(MessageWriter out, List<Opening> openings) {
        out.writeArray(openings, (one, opening) -> {
            one.writeInt64(opening.producerId());
            one.writeUuid(opening.partition().topicId());
            one.writeInt32(opening.partition().index());
        });
    }

    private static List<Opening> readOpenings(MessageReader in) {
        return in.readArray(one -> new Opening(one.readInt64(), new PartitionId(one.readUuid(), one.readInt32())));
    }

    private static ByteBuffer write(PeerApi api, Consumer<MessageWriter> fields) {
        return ByteBuffer.wrap(Versioned.write(api.kind(), fields));
    }
}
