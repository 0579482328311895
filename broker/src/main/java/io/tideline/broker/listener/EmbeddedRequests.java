package io.tideline.broker.listener;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;

/** Encodes Kafka requests and responses for messages between nodes: whole frames, without the length prefix. */
public final class EmbeddedRequests {
    private EmbeddedRequests() {}

    /** At the newest version of the API that every node of such a cluster serves. */
    public static <T extends Message> ByteString ofRequest(Api<T, ?> api, T request, ClusterVersion cluster) {
        return bytesOf(api.writeRequest(UnpooledByteBufAllocator.DEFAULT, versionOf(api, cluster), 0, null, request));
    }

    public static <R extends Message> ByteString ofResponse(Api<?, R> api, int version, R response) {
        return bytesOf(api.writeResponse(UnpooledByteBufAllocator.DEFAULT, version, 0, response));
    }

    /** Decodes the response to an {@link #ofRequest} of the same cluster version. Its records need not be released. */
    public static <R extends Message> R toResponse(Api<?, R> api, ByteString bytes, ClusterVersion cluster) {
        ByteBuf frame = Unpooled.wrappedBuffer(bytes.asReadOnlyByteBuffer());
        ResponseHeader.read(frame);
        return api.readResponse(frame, versionOf(api, cluster));
    }

    private static int versionOf(Api<?, ?> api, ClusterVersion cluster) {
        return cluster.versionOf(api)
                .orElseThrow(() -> new IllegalStateException(
                        "%s is newer than cluster version %d".formatted(api, cluster.level())));
    }

    private static ByteString bytesOf(ByteBuf frame) {
        try {
            return ByteString.copyFrom(frame.skipBytes(Integer.BYTES).nioBuffer());
        } finally {
            frame.release();
        }
    }
}
