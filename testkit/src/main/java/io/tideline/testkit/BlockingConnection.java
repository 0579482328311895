package io.tideline.testkit;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;

/** A connection to one node's client port, made by the first call and useless after one that fails. For one thread. */
final class BlockingConnection implements Closeable {
    /** Far below what the first bytes of another protocol's text would mean as a length. */
    private static final int MAX_RESPONSE_BYTES = 256 << 20;

    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private final Endpoint address;
    private final String clientId;
    private int correlationId;

    BlockingConnection(Endpoint address, String clientId) {
        this.address = address;
        this.clientId = clientId;
    }

    Endpoint address() {
        return address;
    }

    /** Uses the API's highest version. {@code timeout} bounds the connecting, and each silence after it. */
    <RequestT extends Message, ResponseT extends Message> ResponseT call(
            Api<RequestT, ResponseT> api, RequestT request, Duration timeout) throws IOException {
        int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
        if (!socket.isConnected()) {
            socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMillis);
        }
        socket.setSoTimeout(timeoutMillis);
        ByteBuf frame = api.writeRequest(
                UnpooledByteBufAllocator.DEFAULT, api.maxCalledVersion(), ++correlationId, clientId, request);
        try {
            socket.getOutputStream().write(ByteBufUtil.getBytes(frame));
        } finally {
            frame.release();
        }
        ByteBuf response = readFrame();
        try {
            if (ResponseHeader.read(response).correlationId() != correlationId) {
                throw new ProtocolException("The answer is to another request");
            }
            return api.readResponse(response, api.maxCalledVersion());
        } catch (MalformedException e) {
            throw new ProtocolException(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private ByteBuf readFrame() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int length = in.readInt();
        if (length < 0 || length > MAX_RESPONSE_BYTES) {
            throw new ProtocolException("The answer claims a length of " + length);
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return Unpooled.wrappedBuffer(bytes);
    }
}
