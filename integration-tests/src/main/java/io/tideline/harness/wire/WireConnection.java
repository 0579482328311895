package io.tideline.harness.wire;

import io.tideline.harness.process.Wait;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/** A blocking connection to one node, using Kafka's own message classes. Not thread-safe. */
public final class WireConnection implements AutoCloseable {
    private static final String CLIENT_ID = "harness";

    private final Socket socket;
    private final DataInputStream input;
    private int nextCorrelationId = 1;

    public WireConnection(String host, int port) {
        try {
            socket = new Socket(host, port);
            socket.setTcpNoDelay(true);
            input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public <R extends ApiMessage> R call(ApiMessage request, int version, Class<R> responseType) {
        return receive(send(request, version), responseType);
    }

    /** Sends a request without waiting, and returns the header with which to {@link #receive} its reply. */
    public RequestHeaderData send(ApiMessage request, int version) {
        RequestHeaderData header = nextHeader(request, version);
        sendBytes(Frames.frame(Frames.encode(header), Frames.encode(request, version)));
        return header;
    }

    public RequestHeaderData nextHeader(ApiMessage request, int version) {
        return new RequestHeaderData()
                .setRequestApiKey(request.apiKey())
                .setRequestApiVersion((short) version)
                .setCorrelationId(nextCorrelationId++)
                .setClientId(CLIENT_ID);
    }

    public void sendBytes(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the next reply, which must answer the given request and must fill its frame exactly. */
    public <R extends ApiMessage> R receive(RequestHeaderData request, Class<R> responseType) {
        ApiMessageType api = ApiMessageType.fromApiKey(request.requestApiKey());
        ByteBufferAccessor frame = new ByteBufferAccessor(readFrame());
        ResponseHeaderData header =
                new ResponseHeaderData(frame, api.responseHeaderVersion(request.requestApiVersion()));
        if (header.correlationId() != request.correlationId()) {
            throw new IllegalStateException("Got the reply to request " + header.correlationId() + ", not " + request);
        }
        R response = responseType.cast(api.newResponse());
        response.read(frame, request.requestApiVersion());
        if (frame.remaining() > 0) {
            throw new IllegalStateException(frame.remaining() + " bytes are left after " + response);
        }
        return response;
    }

    /** Waits for the node to act, and tells whether it closed the connection rather than send anything. */
    public boolean isClosedByNode() {
        try {
            return peek(Wait.LIMIT) < 0;
        } catch (SocketTimeoutException stillOpen) {
            return false;
        } catch (SocketException reset) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Tells whether the connection stays open, with nothing to read, for the whole period. */
    public boolean staysSilentFor(Duration period) {
        try {
            peek(period);
            return false;
        } catch (SocketTimeoutException silent) {
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int peek(Duration limit) throws IOException {
        socket.setSoTimeout((int) limit.toMillis());
        input.mark(1);
        int next = input.read();
        input.reset();
        return next;
    }

    ByteBuffer readFrame() {
        try {
            socket.setSoTimeout((int) Wait.LIMIT.toMillis());
            byte[] frame = new byte[input.readInt()];
            input.readFully(frame);
            return ByteBuffer.wrap(frame);
        } catch (IOException e) {
            throw new UncheckedIOException("No reply from port " + socket.getPort(), e);
        }
    }
}
