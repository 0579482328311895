package io.tideline.protocol.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Encodes structures that begin with a 16-bit version and use the non-flexible encoding, as the coordinators' records
 * do.
 */
public final class Versioned {
    private Versioned() {}

    public static byte[] write(int version, Consumer<MessageWriter> fields) {
        ByteBuf frame = MessageWriter.frame(ByteBufAllocator.DEFAULT, version, false, out -> {
            out.writeInt16((short) version);
            fields.accept(out);
        });
        try {
            return ByteBufUtil.getBytes(frame.skipBytes(Integer.BYTES));
        } finally {
            frame.release();
        }
    }

    /** Throws {@link MalformedException}, here and on every read, if the bytes run out. */
    public static MessageReader open(ByteBuffer bytes) {
        ByteBuf fields = Unpooled.wrappedBuffer(bytes);
        short version = new MessageReader(fields, 0, false, 0).readInt16();
        return new MessageReader(fields, version, false, Api.MAX_REQUEST_ELEMENTS);
    }
}
