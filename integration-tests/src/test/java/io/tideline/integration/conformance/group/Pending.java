package io.tideline.integration.conformance.group;

import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.WireConnection;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;

/** A request that has been sent on a connection of its own, and that the node may be holding. */
final class Pending<R extends ApiMessage> {
    private final WireConnection connection;
    private final Supplier<R> receive;

    private Pending(WireConnection connection, Supplier<R> receive) {
        this.connection = connection;
        this.receive = receive;
    }

    static <R extends ApiMessage> Pending<R> send(
            ClusterNode node, ApiMessage request, int version, Class<R> responseType) {
        WireConnection connection = node.connect();
        RequestHeaderData header = connection.send(request, version);
        return new Pending<>(connection, () -> connection.receive(header, responseType));
    }

    boolean isHeld() {
        return connection.staysSilentFor(Duration.ofMillis(100));
    }

    /** Sends another request behind this one, and leaves its answer unread. */
    void followWith(ApiMessage request, int version) {
        connection.send(request, version);
    }

    void hangUp() {
        connection.close();
    }

    R reply() {
        try (connection) {
            return receive.get();
        }
    }
}
