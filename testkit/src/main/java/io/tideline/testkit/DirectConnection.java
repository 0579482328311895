package io.tideline.testkit;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.ResponseHeader;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;

/** The kit's own connection to a node's client port, past the {@link Network} and its faults. For one thread. */
final class DirectConnection implements AutoCloseable {
    private final Socket socket = new Socket();
    private final Endpoint address;
    private final int timeoutMillis;
    private int correlationId;

    DirectConnection(Host host, Duration timeout) {
        this.address = host.config().clientListener();
        this.timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
    }

    <RequestT extends Message, ResponseT extends Message> ResponseT call(Api<RequestT, ResponseT> api, RequestT request)
            throws IOException {
        if (!socket.isConnected()) {
            socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMillis);
            socket.setSoTimeout(timeoutMillis);
        }
        ByteBuf frame = api.writeRequest(
                UnpooledByteBufAllocator.DEFAULT, api.maxVersion(), correlationId++, "tideline-testkit", request);
        try {
            socket.getOutputStream().write(ByteBufUtil.getBytes(frame));
        } finally {
            frame.release();
        }
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        ByteBuf response = Unpooled.wrappedBuffer(bytes);
        ResponseHeader.read(response);
        return api.readResponse(response, api.maxVersion());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
