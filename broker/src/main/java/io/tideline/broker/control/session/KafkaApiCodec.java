package io.tideline.broker.control.session;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Carries a request and its response as they are on the client port, inside a {@link ForwardedCall}. */
record KafkaApiCodec<RequestT extends Message, ResponseT extends Message>(Api<RequestT, ResponseT> api)
        implements AdminCodec<RequestT, ResponseT> {

    /** An API that is newer than the cluster version needs a controller that has already been upgraded. */
    @Override
    public Outgoing<ResponseT> encode(RequestT request, ClusterVersion finalized, Supplier<UUID> newId) {
        UUID id = newId.get();
        ClusterVersion version = finalized.versionOf(api).isPresent() ? finalized : ClusterVersion.NEWEST;
        NodeMessage message = NodeMessage.newBuilder()
                .setForwarded(ForwardedCall.newBuilder()
                        .setRequestId(Ids.encode(id))
                        .setRequest(EmbeddedRequests.ofRequest(api, request, version)))
                .build();
        return new Outgoing<>(
                id, message, version, reply -> EmbeddedRequests.toResponse(api, reply.getResponse(), version));
    }

    @Override
    public Optional<Incoming<RequestT, ResponseT>> decode(NodeMessage message) {
        if (!message.hasForwarded()) {
            return Optional.empty();
        }
        ByteBuf frame = frameOf(message.getForwarded());
        RequestHeader header = RequestHeader.read(frame);
        if (header.apiKey() != api.key() || !api.supports(header.apiVersion())) {
            return Optional.empty();
        }
        return Optional.of(new Incoming<>(
                message.getForwarded().getRequestId(),
                api.readRequest(frame, header.apiVersion()),
                response -> AdminReply.newBuilder()
                        .setResponse(EmbeddedRequests.ofResponse(api, header.apiVersion(), response))));
    }

    static int apiKeyOf(ForwardedCall call) {
        return RequestHeader.read(frameOf(call)).apiKey();
    }

    private static ByteBuf frameOf(ForwardedCall call) {
        return Unpooled.wrappedBuffer(call.getRequest().asReadOnlyByteBuffer());
    }
}
