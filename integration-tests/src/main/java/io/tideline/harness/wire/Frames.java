package io.tideline.harness.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.Message;
import org.apache.kafka.common.protocol.MessageUtil;

/** The pieces of a request as bytes, so that a test can put them together in ways that no client would. */
public final class Frames {
    private Frames() {}

    public static byte[] encode(RequestHeaderData header) {
        ApiMessageType api = ApiMessageType.fromApiKey(header.requestApiKey());
        return encode(header, api.requestHeaderVersion(header.requestApiVersion()));
    }

    public static byte[] encode(Message message, int version) {
        return MessageUtil.byteBufferToArray(
                MessageUtil.toByteBufferAccessor(message, (short) version).buffer());
    }

    /** Joins the parts behind their total length. */
    public static byte[] frame(byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
        for (byte[] part : parts) {
            frame.put(part);
        }
        return frame.array();
    }
}
