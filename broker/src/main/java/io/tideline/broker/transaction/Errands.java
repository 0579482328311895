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
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What nodes ask each other about transactions, as bytes. The version in front of a request says which it is. */
final class Errands {
    /** To a coordinator, from the leader of partitions that a producer wants to write to. */
    record Include(String id, Identity sender, Scope scope, boolean adds) {}

    /** To the leader of partitions, from a coordinator. The answer lists those in which the marker is committed. */
    record Mark(Marker marker, List<PartitionId> partitions) {}

    private static final int INCLUDE = 0;
    private static final int MARK = 1;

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

    static void serve(
            ByteString request,
            Consumer<ByteString> answer,
            BiConsumer<Include, Consumer<Outcome>> include,
            BiConsumer<Mark, Consumer<List<PartitionId>>> mark) {
        MessageReader in = open(request);
        switch (in.version()) {
            case INCLUDE ->
                include.accept(
                        new Include(in.readString(), Identity.read(in), Scope.read(in), in.readBool()),
                        outcome -> answer.accept(write(INCLUDE, out -> {
                            out.writeInt16(outcome.error().code());
                            outcome.holder().write(out);
                            out.writeInt64(outcome.serial());
                        })));
            case MARK ->
                mark.accept(
                        new Mark(
                                new Marker(
                                        in.readInt64(), in.readInt16(), in.readBool(), in.readInt32(), in.readInt64()),
                                Scope.readPartitions(in)),
                        done -> answer.accept(write(MARK, out -> Scope.writePartitions(out, done))));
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

    private static ByteString write(int kind, Consumer<MessageWriter> fields) {
        return ByteString.copyFrom(Versioned.write(kind, fields));
    }

    private static MessageReader open(ByteString bytes) {
        return Versioned.open(bytes.asReadOnlyByteBuffer());
    }
}
