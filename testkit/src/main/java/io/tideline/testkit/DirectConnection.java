package io.tideline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.broker.config.Listener;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateRequest;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.message.SaslHandshakeRequest;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The kit's own connection to a node, past the {@link Network} and its faults. For one thread. */
final class DirectConnection implements AutoCloseable {
    private final BlockingConnection connection;
    private final Duration timeout;
    private @Nullable String unsentPassword;

    DirectConnection(ClusterResources resources, int node, Duration timeout) {
        this.connection = new BlockingConnection(resources.host(node).directAddress(), "tideline-testkit");
        this.timeout = timeout;
        this.unsentPassword =
                resources.security().map(ClusterSecurity::kitPassword).orElse(null);
    }

    <RequestT extends Message, ResponseT extends Message> ResponseT call(Api<RequestT, ResponseT> api, RequestT request)
            throws IOException {
        if (unsentPassword != null) {
            logIn(unsentPassword);
            unsentPassword = null;
        }
        return connection.call(api, request, timeout);
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }

    private void logIn(String password) throws IOException {
        connection.call(Apis.SASL_HANDSHAKE, new SaslHandshakeRequest(Listener.PLAIN), timeout);
        SaslAuthenticateResponse answer = connection.call(
                Apis.SASL_AUTHENTICATE,
                new SaslAuthenticateRequest(UTF_8.encode("\0" + ClusterSecurity.KIT_USER + "\0" + password)),
                timeout);
        if (answer.errorCode() != ErrorCode.NONE.code()) {
            throw new IllegalStateException("The test kit cannot log in as '%s': leave that user's password alone."
                    .formatted(ClusterSecurity.KIT_USER));
        }
    }
}
