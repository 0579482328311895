package io.tideline.harness.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** An AlterNode request. That API is Tideline's own, so Kafka has no classes for it. */
public record DutyChange(int nodeId, String duty) {
    private static final short API_KEY = 1101;
    private static final int FLEXIBLE_HEADER = 2;

    public Errors sendOn(WireConnection connection) {
        RequestHeaderData header =
                new RequestHeaderData().setRequestApiKey(API_KEY).setClientId("harness");
        connection.sendBytes(Frames.frame(Frames.encode(header, FLEXIBLE_HEADER), body()));

        ByteBufferAccessor reply = new ByteBufferAccessor(connection.readFrame());
        ResponseHeaderData replyHeader = new ResponseHeaderData(reply, (short) 1);
        if (replyHeader.correlationId() != header.correlationId()) {
            throw new IllegalStateException("Got the reply to another request: " + replyHeader);
        }
        return Errors.forCode(reply.readShort());
    }

    private byte[] body() {
        byte[] name = duty.getBytes(UTF_8);
        ByteBufferAccessor body = new ByteBufferAccessor(ByteBuffer.allocate(name.length + 12));
        body.writeInt(nodeId);
        // A compact string starts with its length plus one.
        body.writeUnsignedVarint(name.length + 1);
        body.writeByteArray(name);
        body.writeUnsignedVarint(0); // No tagged fields.
        body.flip();
        return body.readArray(body.remaining());
    }
}
