package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The admin calls that this node has taken from clients and has no answer to yet. Each is sent to every controller in
 * turn until one answers or its time is up. Calls may start on any thread; the rest belongs to the control loop.
 */
final class ForwardedRequests {
    /** A reply can be larger than its call, by a sentence for each topic, and must still fit in a frame. */
    private static final int MAX_CALL_BYTES = MessageChannel.MAX_FRAME_BYTES / 8;

    private static final int MAX_OPEN_CALLS = 1024;
    private static final int MAX_OPEN_BYTES = MessageChannel.MAX_FRAME_BYTES;

    private static final Refusal TIMED_OUT = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT,
            "The cluster did not confirm the change in time, and may yet make it. Check that most voters are up, and try again.");
    private static final Refusal BUSY = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT, "Too many admin calls are waiting for the controller. Try again shortly.");
    private static final Refusal TOO_LARGE = new Refusal(
            ErrorCode.INVALID_REQUEST,
            "A request may name at most %s topics, partitions or resources in at most %s bytes. Split it up."
                    .formatted(TopicLimits.MAX_TOPICS_PER_REQUEST, MAX_CALL_BYTES));

    /** The session with the present controller. */
    interface Sender {
        /** For any thread. */
        ClusterVersion clusterVersion();

        /** Whether there is a controller, and its release does not reach that version. */
        boolean isControllerBelow(ClusterVersion needed);

        /** The id of that controller. */
        int controllerId();

        UpgradeStatus upgradeStatus();

        /** Returns false, having sent nothing, if there is no controller. */
        boolean send(NodeMessage message);
    }

    private final ControlScheduler loop;
    private final Sender sender;
    private final Supplier<UUID> requestIds;

    /** Guarded by this, as is all below. */
    private final Map<UUID, OpenCall<?>> open = new LinkedHashMap<>();

    private int openBytes;
    private boolean closed;

    ForwardedRequests(ControlScheduler loop, Sender sender, Supplier<UUID> requestIds) {
        this.requestIds = requestIds;
        this.loop = loop;
        this.sender = sender;
    }

    /** The future never fails: a call that the controller does not answer in time is refused. */
    <RequestT, ResponseT> CompletableFuture<ResponseT> forward(
            AdminCall<RequestT, ResponseT> declared, RequestT request, Duration timeout) {
        OpenCall<ResponseT> call = new OpenCall<>(
                declared.codec().encode(request, sender.clusterVersion(), requestIds),
                declared.featuresOf(request),
                why -> declared.refuse(request, why));
        Optional<Refusal> refusal = admit(call, declared.subjectsOf(request));
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(declared.refuse(request, refusal.get()));
        }
        loop.execute(() -> {
            send(call);
            ControlScheduler.ScheduledTask deadline = loop.after(timeout.toMillis(), () -> timeOut(call));
            call.outcome.thenRun(deadline::cancel);
        });
        return call.outcome.copy();
    }

    /** Sends what the present controller has not been sent, or has had no room for. */
    void sendWaiting() {
        openCalls().forEach(this::send);
    }

    void sessionEnded() {
        openCalls().forEach(call -> call.sent = false);
    }

    void answered(AdminReply reply) {
        OpenCall<?> call = find(Ids.decode(reply.getRequestId()));
        if (call != null && reply.getBusy()) {
            call.sent = false;
        } else if (call != null) {
            forget(call);
            call.answer(reply);
        }
    }

    /** Called once the loop has stopped. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        openCalls().forEach(this::timeOut);
    }

    private synchronized Optional<Refusal> admit(OpenCall<?> call, int subjects) {
        int bytes = call.request.message().getSerializedSize();
        if (subjects > TopicLimits.MAX_TOPICS_PER_REQUEST || bytes > MAX_CALL_BYTES) {
            return Optional.of(TOO_LARGE);
        }
        if (closed) {
            return Optional.of(TIMED_OUT);
        }
        if (open.size() >= MAX_OPEN_CALLS || openBytes + bytes > MAX_OPEN_BYTES) {
            return Optional.of(BUSY);
        }
        open.put(call.request.requestId(), call);
        openBytes += bytes;
        return Optional.empty();
    }

    private void send(OpenCall<?> call) {
        if (!call.sent) {
            refusalUnderAnOldController(call)
                    .ifPresentOrElse(
                            refusal -> refuse(call, refusal), () -> call.sent = sender.send(call.request.message()));
        }
    }

    /** Such a controller would drop the session for an API that it lacks, and call a new setting unknown. */
    private Optional<Refusal> refusalUnderAnOldController(OpenCall<?> call) {
        if (sender.isControllerBelow(call.request.version())) {
            return Optional.of(new Refusal(
                    ErrorCode.FEATURE_UPDATE_FAILED,
                    "The controller, node %d, has yet to be upgraded, and cannot take this call: try again once it runs Tideline %s or later."
                            .formatted(
                                    sender.controllerId(),
                                    call.request.version().firstRelease())));
        }
        return call.features.stream()
                .filter(feature -> sender.isControllerBelow(feature.since()))
                .flatMap(feature -> sender.upgradeStatus().refusalOf(feature).stream())
                .findFirst();
    }

    private void timeOut(OpenCall<?> call) {
        refuse(call, TIMED_OUT);
    }

    private <R> void refuse(OpenCall<R> call, Refusal refusal) {
        forget(call);
        call.outcome.complete(call.refused.apply(refusal));
    }

    private synchronized void forget(OpenCall<?> call) {
        if (open.remove(call.request.requestId()) != null) {
            openBytes -= call.request.message().getSerializedSize();
        }
    }

    private synchronized @Nullable OpenCall<?> find(UUID id) {
        return open.get(id);
    }

    private synchronized List<OpenCall<?>> openCalls() {
        return List.copyOf(open.values());
    }

    private static final class OpenCall<R> {
        final AdminCodec.Outgoing<R> request;
        final List<Feature> features;
        final Function<Refusal, R> refused;
        final CompletableFuture<R> outcome = new CompletableFuture<>();
        boolean sent;

        OpenCall(AdminCodec.Outgoing<R> request, List<Feature> features, Function<Refusal, R> refused) {
            this.request = request;
            this.features = features;
            this.refused = refused;
        }

        void answer(AdminReply reply) {
            outcome.complete(request.decodeResponse().apply(reply));
        }
    }
}
