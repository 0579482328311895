package io.tideline.protocol.wire;

import io.netty.buffer.ByteBuf;

/** The part of a response's header that is the same for every API. Whether tagged fields follow is up to the {@link Api}. */
public record ResponseHeader(int correlationId) {
    /** Reads from the start of a frame, whose length has been taken off. */
    public static ResponseHeader read(ByteBuf frame) {
        return new ResponseHeader(new MessageReader(frame, 0, false, 0).readInt32());
    }

    void write(MessageWriter out) {
        out.writeInt32(correlationId);
    }
}
