package io.tideline.harness.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** A group's entry in the reply to DescribeRebalances. That API is Tideline's own, so Kafka has no classes for it. */
public record LastRebalance(String groupId, Errors error, int generation, String cause, String detail, long startedMs) {
    private static final short API_KEY = 1100;
    private static final int FLEXIBLE_HEADER = 2;

    public static LastRebalance ask(WireConnection coordinator, String groupId) {
        RequestHeaderData header =
                new RequestHeaderData().setRequestApiKey(API_KEY).setClientId("harness");
        coordinator.sendBytes(Frames.frame(Frames.encode(header, FLEXIBLE_HEADER), request(groupId)));

        ByteBufferAccessor reply = new ByteBufferAccessor(coordinator.readFrame());
        ResponseHeaderData replyHeader = new ResponseHeaderData(reply, (short) 1);
        int groups = reply.readUnsignedVarint() - 1;
        if (replyHeader.correlationId() != header.correlationId() || groups != 1) {
            throw new IllegalStateException("Asked about one group, and got " + groups + " under " + replyHeader);
        }
        return new LastRebalance(
                readString(reply),
                Errors.forCode(reply.readShort()),
                reply.readInt(),
                readString(reply),
                readString(reply),
                reply.readLong());
    }

    private static byte[] request(String groupId) {
        byte[] name = groupId.getBytes(UTF_8);
        ByteBufferAccessor body = new ByteBufferAccessor(ByteBuffer.allocate(name.length + 8));
        // A compact array or string starts with its length plus one.
        body.writeUnsignedVarint(2);
        body.writeUnsignedVarint(name.length + 1);
        body.writeByteArray(name);
        body.writeUnsignedVarint(0); // No tagged fields.
        body.flip();
        return body.readArray(body.remaining());
    }

    private static String readString(ByteBufferAccessor reply) {
        return reply.readString(reply.readUnsignedVarint() - 1);
    }
}
