package io.tideline.testkit;

import io.tideline.protocol.connection.BlockingConnection;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.time.Duration;

/** The kit's own connection to a node's client port, past the {@link Network} and its faults. For one thread. */
final class DirectConnection implements AutoCloseable {
    private final BlockingConnection connection;
    private final Duration timeout;

    DirectConnection(Host host, Duration timeout) {
        this.connection = new BlockingConnection(host.config().clientListener(), "tideline-testkit");
        this.timeout = timeout;
    }

    <RequestT extends Message, ResponseT extends Message> ResponseT call(Api<RequestT, ResponseT> api, RequestT request)
            throws IOException {
        return connection.call(api, request, timeout);
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }
}
