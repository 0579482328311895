package io.tideline.protocol.wire;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** The part of a request's header that is the same for every API. Whether tagged fields follow is up to the {@link Api}. */
public record RequestHeader(
        short apiKey,
        short apiVersion,
        int correlationId,
        @Nullable String clientId) {
    /** Reads from the start of a frame, whose length has been taken off. */
    public static RequestHeader read(ByteBuf frame) {
        MessageReader in = new MessageReader(frame, 0, false, 0);
        return new RequestHeader(in.readInt16(), in.readInt16(), in.readInt32(), in.readNullableString());
    }

    void write(MessageWriter out) {
        out.writeInt16(apiKey);
        out.writeInt16(apiVersion);
        out.writeInt32(correlationId);
        // Never compact, so that a broker can read the header of a version that it does not know.
        out.writeNullableString(clientId, false);
    }
}
