package io.tideline.broker.control.session;

import io.tideline.metadata.records.Id;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/** The form that one {@link AdminCall}'s requests and responses have in a session. */
interface AdminCodec<RequestT, ResponseT> {
    /**
     * A request on its way to the controller.
     *
     * @param version the cluster version that the controller's release must support to read it
     */
    record Outgoing<ResponseT>(
            UUID requestId,
            NodeMessage message,
            ClusterVersion version,
            Function<AdminReply, ResponseT> decodeResponse) {}

    /** A request as the controller has read it. */
    record Incoming<RequestT, ResponseT>(
            Id requestId, RequestT request, Function<ResponseT, AdminReply.Builder> encodeResponse) {}

    /** {@code newId} is for a request that has no id of its own. */
    Outgoing<ResponseT> encode(RequestT request, ClusterVersion finalized, Supplier<UUID> newId);

    /**
     * Empty if the message is another call's.
     *
     * @throws MalformedException if it is this call's, and cannot be read
     */
    Optional<Incoming<RequestT, ResponseT>> decode(NodeMessage message);
}
