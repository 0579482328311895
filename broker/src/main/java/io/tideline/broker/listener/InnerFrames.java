package io.tideline.broker.listener;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;

/** Kafka's requests and responses as they travel inside messages between nodes: whole frames, less their length. */
public final class InnerFrames {
    private InnerFrames() {}

    /** At the API's newest version. */
    public static <T extends Message> ByteString ofRequest(Api<T, ?> api, T request) {
        return bytesOf(api.writeRequest(UnpooledByteBufAllocator.DEFAULT, api.maxVersion(), 0, null, request));
    }

    public static <R extends Message> ByteString ofResponse(Api<?, R> api, int version, R response) {
        return bytesOf(api.writeResponse(UnpooledByteBufAllocator.DEFAULT, version, 0, response));
    }

    /** The answer to what {@link #ofRequest} made. Its records need not be released. */
    public static <R extends Message> R toResponse(Api<?, R> api, ByteString bytes) {
        ByteBuf frame = Unpooled.wrappedBuffer(bytes.asReadOnlyByteBuffer());
        ResponseHeader.read(frame);
        return api.readResponse(frame, api.maxVersion());
    }

    private static ByteString bytesOf(ByteBuf frame) {
        try {
            return ByteString.copyFrom(frame.skipBytes(Integer.BYTES).nioBuffer());
        } finally {
            frame.release();
        }
    }
}
