package io.tideline.testkit;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.wire.ResponseHeader;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Watches a client's connection to a node, and when a drop is due closes it in place of passing on the answer that
 * acknowledges a write. Requests go through as they come, well formed or not. Belongs to the network's loop.
 */
final class AcknowledgementDropper extends ChannelDuplexHandler {
    /** Length, API key, version and correlation id. */
    private static final int REQUEST_START_BYTES = 12;

    /** Requests with {@code acks=0} are never answered, and would pile up. */
    private static final int MAX_WATCHED = 1024;

    private final int node;
    private final LinkFaults faults;
    private final ByteBuffer requestStart = ByteBuffer.allocate(REQUEST_START_BYTES);
    private final Map<Integer, Short> versionsByCorrelationId = new LinkedHashMap<>();
    private long restOfRequestBytes;
    private boolean dropped;

    private AcknowledgementDropper(int node, LinkFaults faults) {
        this.node = node;
        this.faults = faults;
    }

    static void install(ChannelPipeline toNode, int node, LinkFaults faults) {
        toNode.addLast(
                new LengthFieldBasedFrameDecoder(Integer.MAX_VALUE, 0, Integer.BYTES),
                new AcknowledgementDropper(node, faults));
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        ByteBuf bytes = ((ByteBuf) message).duplicate();
        while (bytes.isReadable()) {
            if (restOfRequestBytes > 0) {
                int skipped = (int) Math.min(restOfRequestBytes, bytes.readableBytes());
                bytes.skipBytes(skipped);
                restOfRequestBytes -= skipped;
            } else if (!requestStart.put(bytes.readByte()).hasRemaining()) {
                requestStarted();
            }
        }
        context.write(message, promise);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf frame = (ByteBuf) message;
        if (dropped) {
            frame.release();
        } else if (acknowledges(frame.duplicate().skipBytes(Integer.BYTES)) && faults.isDropDue(node)) {
            dropped = true;
            frame.release();
            faults.takeDrop(node).complete(null);
            context.close();
        } else {
            context.fireChannelRead(frame);
        }
    }

    private void requestStarted() {
        restOfRequestBytes = (long) requestStart.flip().getInt() + Integer.BYTES - REQUEST_START_BYTES;
        short key = requestStart.getShort();
        short version = requestStart.getShort();
        int correlationId = requestStart.getInt();
        requestStart.clear();
        if (key == Apis.PRODUCE.key() && Apis.PRODUCE.supports(version) && faults.isDropDue(node)) {
            versionsByCorrelationId.put(correlationId, version);
            if (versionsByCorrelationId.size() > MAX_WATCHED) {
                versionsByCorrelationId.remove(
                        versionsByCorrelationId.keySet().iterator().next());
            }
        }
    }

    private boolean acknowledges(ByteBuf response) {
        // After version 0 of SaslHandshake, tokens come with no header, and the last may be empty.
        if (response.readableBytes() < Integer.BYTES) {
            return false;
        }
        Short version =
                versionsByCorrelationId.remove(ResponseHeader.read(response).correlationId());
        return version != null
                && Apis.PRODUCE.readResponse(response, version).responses().stream()
                        .flatMap(topic -> topic.partitionResponses().stream())
                        .anyMatch(partition -> partition.errorCode() == ErrorCode.NONE.code());
    }
}
