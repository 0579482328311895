package io.tideline.broker.transaction;

import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;

/** A producer's id and epoch. */
public record Identity(long id, short epoch) {
    public static final Identity NONE = new Identity(-1, (short) -1);

    static Identity read(MessageReader in) {
        return new Identity(in.readInt64(), in.readInt16());
    }

    void write(MessageWriter out) {
        out.writeInt64(id);
        out.writeInt16(epoch);
    }
}
