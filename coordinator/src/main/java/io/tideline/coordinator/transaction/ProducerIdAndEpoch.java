package io.tideline.coordinator.transaction;

import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;

/** A producer's id and epoch. */
public record ProducerIdAndEpoch(long id, short epoch) {
    public static final ProducerIdAndEpoch NONE = new ProducerIdAndEpoch(-1, (short) -1);

    static ProducerIdAndEpoch read(MessageReader in) {
        return new ProducerIdAndEpoch(in.readInt64(), in.readInt16());
    }

    void write(MessageWriter out) {
        out.writeInt64(id);
        out.writeInt16(epoch);
    }
}
