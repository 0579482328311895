package io.tideline.broker.control;

import io.netty.util.concurrent.ScheduledFuture;
import io.tideline.broker.control.session.AdminReply;
import io.tideline.broker.control.session.NodeMessage;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.PeerConnection;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.GrowRequest;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The admin calls that this node has taken from clients and has no answer to yet. Each is sent to every controller in
 * turn until one answers or its time is up. Calls may start on any thread; the rest belongs to the control loop.
 */
final class AdminCalls {
    /** A reply can be larger than its call, by a sentence for each topic, and must still fit in a frame. */
    private static final int MAX_CALL_BYTES = PeerConnection.MAX_FRAME_BYTES / 8;

    private static final int MAX_OPEN_CALLS = 1024;
    private static final int MAX_OPEN_BYTES = PeerConnection.MAX_FRAME_BYTES;

    private static final Refusal TIMED_OUT = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT,
            "The cluster did not confirm the change in time, and may yet make it. Check that most voters are up, and try again.");
    private static final Refusal BUSY = new Refusal(
            ErrorCode.REQUEST_TIMED_OUT, "Too many admin calls are waiting for the controller. Try again shortly.");
    private static final Refusal TOO_LARGE = new Refusal(
            ErrorCode.INVALID_REQUEST,
            "A request may name at most %s topics in at most %s bytes. Split it up."
                    .formatted(TopicLimits.MAX_TOPICS_PER_REQUEST, MAX_CALL_BYTES));

    private final ControlLoop loop;

    /** Sends a message and says so, unless there is no controller to send it to. */
    private final Predicate<NodeMessage> sender;

    /** Guarded by this, as is all below. */
    private final Map<UUID, Call> open = new LinkedHashMap<>();

    private int openBytes;
    private boolean closed;

    AdminCalls(ControlLoop loop, Predicate<NodeMessage> sender) {
        this.loop = loop;
        this.sender = sender;
    }

    CompletableFuture<List<TopicOutcome>> create(CreateRequest request, Duration timeout) {
        List<Subject> subjects = request.topics().stream()
                .map(topic -> new Subject(topic.name(), null))
                .toList();
        return start(new Call(request.id(), CallCodec.encode(request), subjects), timeout);
    }

    CompletableFuture<List<TopicOutcome>> grow(GrowRequest request, Duration timeout) {
        List<Subject> subjects = request.topics().stream()
                .map(asked -> new Subject(asked.topic(), null))
                .toList();
        return start(new Call(request.id(), CallCodec.encode(request), subjects), timeout);
    }

    CompletableFuture<List<TopicOutcome>> delete(DeleteRequest request, Duration timeout) {
        List<Subject> subjects = Stream.concat(
                        request.names().stream().map(name -> new Subject(name, null)),
                        request.topicIds().stream().map(id -> new Subject(null, id)))
                .toList();
        return start(new Call(request.id(), CallCodec.encode(request), subjects), timeout);
    }

    /** Sends what the present controller has not been sent, or has had no room for. */
    void sendWaiting() {
        openCalls().forEach(this::send);
    }

    void sessionEnded() {
        openCalls().forEach(call -> call.sent = false);
    }

    void answered(AdminReply reply) {
        Call call = find(Ids.decode(reply.getRequestId()));
        if (call != null && reply.getBusy()) {
            call.sent = false;
        } else if (call != null) {
            finish(call, reply.getResultsList().stream().map(CallCodec::decode).toList());
        }
    }

    /** Called once the loop has stopped. */
    void close() {
        synchronized (this) {
            closed = true;
        }
        openCalls().forEach(call -> finish(call, call.refusedFor(TIMED_OUT)));
    }

    private CompletableFuture<List<TopicOutcome>> start(Call call, Duration timeout) {
        if (call.subjects.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        Optional<Refusal> refusal = admit(call);
        if (refusal.isPresent()) {
            return CompletableFuture.completedFuture(call.refusedFor(refusal.get()));
        }
        loop.execute(() -> {
            send(call);
            ScheduledFuture<?> deadline =
                    loop.after(timeout.toMillis(), () -> finish(call, call.refusedFor(TIMED_OUT)));
            call.outcomes.thenRun(() -> deadline.cancel(false));
        });
        return call.outcomes.copy();
    }

    private synchronized Optional<Refusal> admit(Call call) {
        int bytes = call.message.getSerializedSize();
        if (call.subjects.size() > TopicLimits.MAX_TOPICS_PER_REQUEST || bytes > MAX_CALL_BYTES) {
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

    private void send(Call call) {
        call.sent = call.sent || sender.test(call.message);
    }

    private void finish(Call call, List<TopicOutcome> outcomes) {
        synchronized (this) {
            if (open.remove(call.id) != null) {
                openBytes -= call.message.getSerializedSize();
            }
        }
        call.outcomes.complete(outcomes);
    }

    private synchronized @Nullable Call find(UUID id) {
        return open.get(id);
    }

    private synchronized List<Call> openCalls() {
        return List.copyOf(open.values());
    }

    /** A topic as a call names it. */
    private record Subject(@Nullable String name, @Nullable UUID id) {}

    private static final class Call {
        final UUID id;
        final NodeMessage message;
        final List<Subject> subjects;
        final CompletableFuture<List<TopicOutcome>> outcomes = new CompletableFuture<>();
        boolean sent;

        Call(UUID id, NodeMessage message, List<Subject> subjects) {
            this.id = id;
            this.message = message;
            this.subjects = subjects;
        }

        List<TopicOutcome> refusedFor(Refusal refusal) {
            return subjects.stream()
                    .<TopicOutcome>map(subject -> new TopicOutcome.Refused(subject.name(), subject.id(), refusal))
                    .toList();
        }
    }
}
