package io.tideline.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import io.tideline.protocol.wire.ResponseHeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.RequestUtils;

/** One request or response at one version, in Kafka's codec and in ours. Frames here have no length in front. */
record MessageVersion(Api<Message, Message> api, boolean isRequest, short version) {
    private static final int CORRELATION_ID = 0x01020304;
    private static final String CLIENT_ID = "client-é";

    @SuppressWarnings("unchecked") // Each message is only ever handed back to the API that read it.
    static List<MessageVersion> all() {
        List<MessageVersion> all = new ArrayList<>();
        for (Api<?, ?> api : kafkasApis()) {
            for (short version = api.minVersion(); version <= api.maxVersion(); version++) {
                all.add(new MessageVersion((Api<Message, Message>) api, true, version));
                all.add(new MessageVersion((Api<Message, Message>) api, false, version));
            }
        }
        return all;
    }

    static List<Api<?, ?>> kafkasApis() {
        return Apis.ALL.stream()
                .filter(api -> api.key() < Apis.DESCRIBE_REBALANCES.key())
                .toList();
    }

    ApiMessage kafkaDefault() {
        return isRequest ? kafkaType().newRequest() : kafkaType().newResponse();
    }

    ApiMessage kafkaRandom(RandomMessages random) {
        ByteBuffer body = random.next(
                (isRequest ? kafkaType().requestSchemas() : kafkaType().responseSchemas())[version]);
        ApiMessage message = kafkaDefault();
        message.read(new ByteBufferAccessor(body), version);
        return message;
    }

    byte[] kafkaWrite(ApiMessage message) {
        ApiMessage header = isRequest
                ? new RequestHeaderData()
                        .setRequestApiKey(api.key())
                        .setRequestApiVersion(version)
                        .setCorrelationId(CORRELATION_ID)
                        .setClientId(CLIENT_ID)
                : new ResponseHeaderData().setCorrelationId(CORRELATION_ID);
        return MessageUtil.byteBufferToArray(RequestUtils.serialize(header, headerVersion(), message, version));
    }

    ApiMessage kafkaRead(byte[] frame) {
        ByteBufferAccessor in = new ByteBufferAccessor(ByteBuffer.wrap(frame));
        (isRequest ? new RequestHeaderData() : new ResponseHeaderData()).read(in, headerVersion());
        ApiMessage message = kafkaDefault();
        message.read(in, version);
        return message;
    }

    Message read(ByteBuf frame) {
        if (isRequest) {
            RequestHeader.read(frame);
            return api.readRequest(frame, version);
        }
        ResponseHeader.read(frame);
        return api.readResponse(frame, version);
    }

    byte[] write(Message message) {
        ByteBuf frame = isRequest
                ? api.writeRequest(UnpooledByteBufAllocator.DEFAULT, version, CORRELATION_ID, CLIENT_ID, message)
                : api.writeResponse(UnpooledByteBufAllocator.DEFAULT, version, CORRELATION_ID, message);
        try {
            assertThat(frame.readInt()).isEqualTo(frame.readableBytes());
            return ByteBufUtil.getBytes(frame);
        } finally {
            frame.release();
        }
    }

    @Override
    public String toString() {
        return api + (isRequest ? "Request v" : "Response v") + version;
    }

    private ApiMessageType kafkaType() {
        return ApiMessageType.fromApiKey(api.key());
    }

    private short headerVersion() {
        return isRequest
                ? kafkaType().requestHeaderVersion(version)
                : kafkaType().responseHeaderVersion(version);
    }
}
