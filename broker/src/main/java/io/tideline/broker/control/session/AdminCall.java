package io.tideline.broker.control.session;

import io.tideline.metadata.records.Ids;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.version.Feature;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * The declaration of an admin call that any node takes and the controller decides. The node's side ({@link ForwardedRequests}) and the controller's ({@link NodeSession}) both work from it. {@link AdminCalls} has them all.
 */
public final class AdminCall<RequestT, ResponseT> {
    /** The controller's part. A call may be decided again, by this controller or the next, under the same id. */
    interface Decider<RequestT, ResponseT> {
        /** The future is cancelled if the controller resigns or is too busy, and the node then sends the call again. */
        CompletableFuture<ResponseT> decide(AdminTarget target, UUID requestId, RequestT request);
    }

    /** A call that has arrived at the controller. */
    record Received<RequestT, ResponseT>(
            AdminCall<RequestT, ResponseT> call, AdminCodec.Incoming<RequestT, ResponseT> incoming) {
        CompletableFuture<ResponseT> decide(AdminTarget target) {
            return call.decider.decide(target, Ids.decode(incoming.requestId()), incoming.request());
        }

        AdminReply reply(ResponseT response) {
            return incoming.encodeResponse()
                    .apply(response)
                    .setRequestId(incoming.requestId())
                    .build();
        }

        AdminReply busyReply() {
            return AdminReply.newBuilder()
                    .setRequestId(incoming.requestId())
                    .setBusy(true)
                    .build();
        }
    }

    private final AdminCodec<RequestT, ResponseT> codec;
    private final ToIntFunction<RequestT> subjects;
    private final BiFunction<RequestT, Refusal, ResponseT> refusal;
    private final Decider<RequestT, ResponseT> decider;
    private final Function<RequestT, Stream<Feature>> features;
    private final boolean waitsForNodes;

    private AdminCall(
            AdminCodec<RequestT, ResponseT> codec,
            ToIntFunction<RequestT> subjects,
            BiFunction<RequestT, Refusal, ResponseT> refusal,
            Decider<RequestT, ResponseT> decider,
            Function<RequestT, Stream<Feature>> features,
            boolean waitsForNodes) {
        this.codec = codec;
        this.subjects = subjects;
        this.refusal = refusal;
        this.decider = decider;
        this.features = features;
        this.waitsForNodes = waitsForNodes;
    }

    /** A call that needs no feature, and is answered once every live node has applied what it changed. */
    static <RequestT, ResponseT> AdminCall<RequestT, ResponseT> of(
            AdminCodec<RequestT, ResponseT> codec,
            ToIntFunction<RequestT> subjects,
            BiFunction<RequestT, Refusal, ResponseT> refusal,
            Decider<RequestT, ResponseT> decider) {
        return new AdminCall<>(codec, subjects, refusal, decider, request -> Stream.empty(), true);
    }

    /** For requests that may use features, which an older controller would not know, and so could not refuse well. */
    AdminCall<RequestT, ResponseT> needing(Function<RequestT, Stream<Feature>> used) {
        return new AdminCall<>(codec, subjects, refusal, decider, used, waitsForNodes);
    }

    /** For a call that is answered as soon as it is decided, however far behind some nodes are. */
    AdminCall<RequestT, ResponseT> withoutWaitingForNodes() {
        return new AdminCall<>(codec, subjects, refusal, decider, features, false);
    }

    /** How many topics, partitions or resources a request names. Each may add a sentence to the response. */
    public int subjectsOf(RequestT request) {
        return subjects.applyAsInt(request);
    }

    /** The response that refuses a whole request. */
    public ResponseT refuse(RequestT request, Refusal why) {
        return refusal.apply(request, why);
    }

    List<Feature> featuresOf(RequestT request) {
        return features.apply(request).distinct().toList();
    }

    AdminCodec<RequestT, ResponseT> codec() {
        return codec;
    }

    boolean waitsForNodes() {
        return waitsForNodes;
    }

    /** Empty if the message is another call's. */
    Optional<Received<RequestT, ResponseT>> receive(NodeMessage message) {
        return codec.decode(message).map(incoming -> new Received<>(this, incoming));
    }
}
