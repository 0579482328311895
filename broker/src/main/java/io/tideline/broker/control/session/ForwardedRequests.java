package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.MessageChannel;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.GrowRequest;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The admin calls that this node has taken from clients and has no answer to yet. Each is sent to every controller in
 * turn until one answers or its time is up. Calls may start on any thread; the rest belongs to the control loop.
 */
public final class ForwardedRequests {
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

    /** The way to the present controller. */
    interface Sender {
        /** For any thread. */
        ClusterVersion clusterVersion();

        /** Whether there is a controller, and its release does not reach that version. */
        boolean isControllerBelow(ClusterVersion needed);

        /** The controller that {@link #isControllerBelow} spoke of. */
        int controllerId();

        UpgradeStatus upgradeStatus();

        /** Sends a message and says so, unless there is no controller to send it to. */
        boolean send(NodeMessage message);
    }

    private final ControlScheduler loop;
    private final Sender sender;
    private final Supplier<UUID> requestIds;

    /** Guarded by this, as is all below. */
    private final Map<UUID, Call<?>> open = new LinkedHashMap<>();

    private int openBytes;
    private boolean closed;

    ForwardedRequests(ControlScheduler loop, Sender sender, Supplier<UUID> requestIds) {
        this.requestIds = requestIds;
        this.loop = loop;
        this.sender = sender;
    }

    public CompletableFuture<List<TopicOutcome>> create(CreateRequest request, Duration timeout) {
        List<Subject> subjects = request.topics().stream()
                .map(topic -> new Subject(topic.name(), null))
                .toList();
        List<Feature> features = TopicConfig.featuresOf(
                        request.topics().stream().flatMap(topic -> topic.configs().keySet().stream()))
                .distinct()
                .toList();
        return start(request.id(), CallCodec.encode(request), features, subjects, timeout);
    }

    public CompletableFuture<List<TopicOutcome>> grow(GrowRequest request, Duration timeout) {
        List<Subject> subjects = request.topics().stream()
                .map(asked -> new Subject(asked.topic(), null))
                .toList();
        return start(request.id(), CallCodec.encode(request), List.of(), subjects, timeout);
    }

    public CompletableFuture<List<TopicOutcome>> delete(DeleteRequest request, Duration timeout) {
        List<Subject> subjects = Stream.concat(
                        request.names().stream().map(name -> new Subject(name, null)),
                        request.topicIds().stream().map(id -> new Subject(null, id)))
                .toList();
        return start(request.id(), CallCodec.encode(request), List.of(), subjects, timeout);
    }

    /**
     * {@code subjects} is how many things the request names, each of which may get a sentence in the answer. An API that is
     * newer than the cluster version goes only to a controller that has said in its handshake that it is new enough.
     */
    public <T extends Message, R extends Message> CompletableFuture<R> forward(
            Api<T, R> api, T request, int subjects, Function<Refusal, R> refused, Duration timeout) {
        UUID id = requestIds.get();
        ClusterVersion finalized = sender.clusterVersion();
        ClusterVersion version = finalized.versionOf(api).isPresent() ? finalized : ClusterVersion.NEWEST;
        return start(
                new Call<>(
                        id,
                        ForwardCodec.encode(id, api, request, version),
                        version,
                        ForwardCodec.featuresOf(request),
                        subjects,
                        reply -> ForwardCodec.decode(api, reply, version),
                        refused),
                timeout);
    }

    /** Sends what the present controller has not been sent, or has had no room for. */
    void sendWaiting() {
        openCalls().forEach(this::send);
    }

    void sessionEnded() {
        openCalls().forEach(call -> call.sent = false);
    }

    void answered(AdminReply reply) {
        Call<?> call = find(Ids.decode(reply.getRequestId()));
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

    private CompletableFuture<List<TopicOutcome>> start(
            UUID id, NodeMessage message, List<Feature> features, List<Subject> subjects, Duration timeout) {
        if (subjects.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return start(
                new Call<>(
                        id,
                        message,
                        sender.clusterVersion(),
                        features,
                        subjects.size(),
                        reply -> reply.getResultsList().stream()
                                .map(CallCodec::decode)
                                .toList(),
                        refusal -> subjects.stream()
                                .<TopicOutcome>map(
                                        subject -> new TopicOutcome.Refused(subject.name(), subject.id(), refusal))
                                .toList()),
                timeout);
    }

    private <R> CompletableFuture<R> start(Call<R> call, Duration timeout) {
        Optional<Refusal> refusal = admit(call);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(call.refused.apply(refusal.get()));
        }
        loop.execute(() -> {
            send(call);
            ControlScheduler.ScheduledTask deadline = loop.after(timeout.toMillis(), () -> timeOut(call));
            call.outcome.thenRun(deadline::cancel);
        });
        return call.outcome.copy();
    }

    private synchronized Optional<Refusal> admit(Call<?> call) {
        int bytes = call.message.getSerializedSize();
        if (call.subjects > TopicLimits.MAX_TOPICS_PER_REQUEST || bytes > MAX_CALL_BYTES) {
            return Optional.of(TOO_LARGE);
        }
        if (closed) {
            return Optional.of(TIMED_OUT);
        }
        if (open.size() >= MAX_OPEN_CALLS || openBytes + bytes > MAX_OPEN_BYTES) {
            return Optional.of(BUSY);
        }
        open.put(call.id, call);
        openBytes += bytes;
        return Optional.empty();
    }

    private void send(Call<?> call) {
        if (!call.sent) {
            refusalUnderAnOldController(call)
                    .ifPresentOrElse(refusal -> refuse(call, refusal), () -> call.sent = sender.send(call.message));
        }
    }

    /** Such a controller would drop the session for an API that it lacks, and call a new setting unknown. */
    private Optional<Refusal> refusalUnderAnOldController(Call<?> call) {
        if (sender.isControllerBelow(call.version)) {
            return Optional.of(new Refusal(
                    ErrorCode.FEATURE_UPDATE_FAILED,
                    "The controller, node %d, has yet to be upgraded, and cannot take this call: try again once it runs Tideline %s or later."
                            .formatted(sender.controllerId(), call.version.firstRelease())));
        }
        return call.features.stream()
                .filter(feature -> sender.isControllerBelow(feature.since()))
                .flatMap(feature -> sender.upgradeStatus().refusalOf(feature).stream())
                .findFirst();
    }

    private void timeOut(Call<?> call) {
        refuse(call, TIMED_OUT);
    }

    private <R> void refuse(Call<R> call, Refusal refusal) {
        forget(call);
        call.outcome.complete(call.refused.apply(refusal));
    }

    private synchronized void forget(Call<?> call) {
        if (open.remove(call.id) != null) {
            openBytes -= call.message.getSerializedSize();
        }
    }

    private synchronized @Nullable Call<?> find(UUID id) {
        return open.get(id);
    }

    private synchronized List<Call<?>> openCalls() {
        return List.copyOf(open.values());
    }

    /** A topic as a call names it. */
    private record Subject(@Nullable String name, @Nullable UUID id) {}

    private static final class Call<R> {
        final UUID id;
        final NodeMessage message;
        final ClusterVersion version;
        final List<Feature> features;
        final int subjects;
        final Function<AdminReply, R> decode;
        final Function<Refusal, R> refused;
        final CompletableFuture<R> outcome = new CompletableFuture<>();
        boolean sent;

        Call(
                UUID id,
                NodeMessage message,
                ClusterVersion version,
                List<Feature> features,
                int subjects,
                Function<AdminReply, R> decode,
                Function<Refusal, R> refused) {
            this.id = id;
            this.message = message;
            this.version = version;
            this.features = features;
            this.subjects = subjects;
            this.decode = decode;
            this.refused = refused;
        }

        void answer(AdminReply reply) {
            outcome.complete(decode.apply(reply));
        }
    }
}
