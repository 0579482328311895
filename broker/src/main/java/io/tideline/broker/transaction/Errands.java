package io.tideline.broker.transaction;

import com.google.protobuf.ByteString;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.util.List;
import java.util.function.Consumer;

/** What nodes ask each other about transactions, as bytes. The version in front of a request says which it is. */
final class Errands {
    /** To a coordinator, from the leader of partitions that a producer wants to write to. */
    record Include(String id, Identity sender, Scope scope, boolean adds) {}

    /** To the leader of partitions, from a coordinator. The answer lists those in which the marker is committed. */
    record Mark(Marker marker, List<PartitionId> partitions) {}

    /** A producer that has a transaction open in a partition. */
    record Opening(long producerId, PartitionId partition) {}

    /** To the coordinator at one partition of the transaction topic. The answer lists those that it will see to. */
    record Claim(int coordinator, List<Opening> openings) {}

    interface Server {
        void include(Include request, Consumer<Outcome> reply);

        void mark(Mark request, Consumer<List<PartitionId>> reply);

        void claim(Claim request, Consumer<List<Opening>> reply);
    }

    private static final int INCLUDE = 0;
    private static final int MARK = 1;
    private static final int CLAIM = 2;

    private Errands() {}

    static ByteString encode(Include request) {
        return write(INCLUDE, out -> {
            out.writeString(request.id());
            request.sender().write(out);
            request.scope().write(out);
            out.writeBool(request.adds());
        });
    }

    static ByteString encode(Mark request) {
        return write(MARK, out -> {
            out.writeInt64(request.marker().producerId());
            out.writeInt16(request.marker().producerEpoch());
            out.writeBool(request.marker().commits());
            out.writeInt32(request.marker().coordinatorEpoch());
            out.writeInt64(request.marker().serial());
            Scope.writePartitions(out, request.partitions());
        });
    }

    static ByteString encode(Claim request) {
        return write(CLAIM, out -> {
            out.writeInt32(request.coordinator());
            writeOpenings(out, request.openings());
        });
    }

    static void serve(ByteString request, Consumer<ByteString> answer, Server server) {
        MessageReader in = open(request);
        switch (in.version()) {
            case INCLUDE ->
                server.include(
                        new Include(in.readString(), Identity.read(in), Scope.read(in), in.readBool()),
                        outcome -> answer.accept(write(INCLUDE, out -> {
                            out.writeInt16(outcome.error().code());
                            outcome.holder().write(out);
                            out.writeInt64(outcome.serial());
                        })));
            case MARK ->
                server.mark(
                        new Mark(
                                new Marker(
                                        in.readInt64(), in.readInt16(), in.readBool(), in.readInt32(), in.readInt64()),
                                Scope.readPartitions(in)),
                        done -> answer.accept(write(MARK, out -> Scope.writePartitions(out, done))));
            case CLAIM ->
                server.claim(
                        new Claim(in.readInt32(), readOpenings(in)),
                        claimed -> answer.accept(write(CLAIM, out -> writeOpenings(out, claimed))));
            default -> throw new MalformedException("there is no errand of kind " + in.version());
        }
    }

    static Outcome outcomeIn(ByteString answer) {
        MessageReader in = open(answer);
        return new Outcome(ErrorCode.of(in.readInt16()), Identity.read(in), in.readInt64());
    }

    static List<PartitionId> markedIn(ByteString answer) {
        return Scope.readPartitions(open(answer));
    }

    static List<Opening> claimedIn(ByteString answer) {
        return readOpenings(open(answer));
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

    private static ByteString write(int kind, Consumer<MessageWriter> fields) {
        return ByteString.copyFrom(Versioned.write(kind, fields));
    }

    private static MessageReader open(ByteString bytes) {
        return Versioned.open(bytes.asReadOnlyByteBuffer());
    }
}
