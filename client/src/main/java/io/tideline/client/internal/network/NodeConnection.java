package io.tideline.client.internal.network;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.tideline.client.Diagnosis;
import io.tideline.client.RefusedException;
import io.tideline.client.TidelineException;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.ConnectionException;
import io.tideline.client.internal.Durations;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket to one node, which answers in order. Requests are queued while it opens, re-authenticates or is throttled.
 * It is never opened again. Owned by the loop, where its futures complete, though never within the call that made them.
 */
public final class NodeConnection {
    public static final MetadataRequest NODES_ONLY = new MetadataRequest(List.of(), false, false, false);

    private static final Logger LOG = LoggerFactory.getLogger(NodeConnection.class);
    private static final Duration TIMEOUT_CHECK_INTERVAL = Duration.ofMillis(100);

    /** Kafka refuses to re-authenticate sooner than this. */
    private static final Duration SHORTEST_SESSION = Duration.ofSeconds(1);

    private final Endpoint address;
    private final ClientLoop loop;
    private final ClientSettings settings;
    private final ClientCounters counters;
    private final ConnectionSetup setup;
    private final ArrayDeque<PendingRequest<?, ?>> unsent = new ArrayDeque<>();
    private final ArrayDeque<PendingRequest<?, ?>> sent = new ArrayDeque<>();
    private final CompletableFuture<NodeConnection> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> failed = new CompletableFuture<>();
    private final long createdNanos = System.nanoTime();
    private long lastUsedNanos = createdNanos;
    private long throttledUntilNanos = createdNanos;
    private OptionalLong renewalNanos = OptionalLong.empty();
    private NodeApiVersions versions = NodeApiVersions.BEFORE_NEGOTIATION;
    private @Nullable Channel channel;
    private @Nullable String fault;
    private @Nullable ScheduledFuture<?> checkTimeouts;
    private @Nullable RejectedConnectionException refusal;
    private boolean hungUp;
    private boolean renewing;
    private boolean abandoned;
    private int correlationId;

    NodeConnection(Endpoint address, ClientLoop loop, ClientSettings settings, ClientCounters counters) {
        this.address = address;
        this.loop = loop;
        this.settings = settings;
        this.counters = counters;
        this.setup = new ConnectionSetup(this, loop, settings);
    }

    /**
     * {@code admit} is given the node's first Metadata response, and returns a reason to close the connection, if any.
     */
    void open(Function<MetadataResponse, Optional<String>> admit) {
        startTimer();
        setup.run()
                .thenAccept(cluster -> admit.apply(cluster).ifPresentOrElse(this::close, this::onReady))
                .exceptionally(this::onBroken);
    }

    ConnectionSetup setup() {
        return setup;
    }

    /** Why the node and the client did not accept each other, if that is known to be how it ended. */
    Optional<RejectedConnectionException> refusal() {
        return Optional.ofNullable(refusal);
    }

    /**
     * For one that failed to open: finds out whether the node closed it because TLS or the login did not match. Never
     * fails.
     */
    CompletableFuture<Void> diagnoseHangUp() {
        if (!hungUp) {
            return CompletableFuture.completedFuture(null);
        }
        hungUp = false;
        return setup.explainHangUp().thenAccept(found -> refusal = found.orElse(null));
    }

    public Endpoint address() {
        return address;
    }

    /** Completes when TLS, ApiVersions, the login and the first Metadata request are done. */
    public CompletableFuture<NodeConnection> ready() {
        return ready;
    }

    /** Completes when it ends, unless it was abandoned. */
    public CompletableFuture<Void> failed() {
        return failed;
    }

    /** Whether it is open or opening. */
    boolean isUsable() {
        return fault == null;
    }

    boolean isOpen() {
        return isUsable() && ready.isDone();
    }

    public NodeApiVersions versions() {
        return versions;
    }

    public boolean isTideline() {
        return versions.isTideline();
    }

    boolean serves(Api<?, ?> api) {
        return versions.has(api);
    }

    /** Why it ended, unless it was abandoned. */
    Optional<String> fault() {
        return abandoned ? Optional.empty() : Optional.ofNullable(fault);
    }

    long lastUsedNanos() {
        return lastUsedNanos;
    }

    int load() {
        return unsent.size() + (ready.isDone() ? sent.size() : 0);
    }

    boolean isLate(long nowNanos) {
        return ready.isDone()
                ? !sent.isEmpty() && sent.getFirst().isLate(nowNanos)
                : nowNanos - createdNanos >= RequestTimeouts.LATE.toNanos();
    }

    /** A Produce that asks for no answer completes with null once it is written. */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> call(
            Api<RequestT, ResponseT> api, RequestT request, RequestTimeouts timeouts) {
        PendingRequest<RequestT, ResponseT> call = new PendingRequest<>(api, request, timeouts);
        if (!isUsable()) {
            failSoon(call, failure(false));
        } else {
            call.waitFrom(throttledUntilNanos);
            unsent.add(call);
            sendWaiting();
        }
        return call.answer();
    }

    /** Fails what is under way, oldest first. {@code why} is a clause about the node. */
    public void close(String why) {
        if (!isUsable()) {
            return;
        }
        LOG.debug("Closing the connection to {}: {}", address, why);
        fault = why;
        lastUsedNanos = System.nanoTime();
        Objects.requireNonNull(checkTimeouts).cancel(false);
        if (channel != null) {
            counters.openConnections.decrement();
            channel.close();
        }
        sent.forEach(call -> failSoon(call, failure(true)));
        unsent.forEach(call -> failSoon(call, failure(false)));
        sent.clear();
        unsent.clear();
        ready.completeExceptionally(failure(false));
        if (!abandoned) {
            failed.complete(null);
        }
    }

    /** Closes it without counting that as a failure of the node. */
    void abandon() {
        abandoned = abandoned || isUsable();
        close("the client hung up");
    }

    @Nullable
    Void onBroken(Throwable failure) {
        if (isUsable()) {
            Throwable cause = ClientErrors.causeOf(failure);
            refusal = setup.explain(cause).orElse(null);
            hungUp = refusal == null && (cause instanceof IOException || cause.getCause() instanceof IOException);
            if (refusal != null) {
                close(refusal.reason());
            } else if (cause instanceof MalformedException) {
                close("it does not speak Kafka's protocol");
            } else {
                close(cause instanceof RefusedException ? "it is older than Kafka 3.1" : NodeDialer.describe(cause));
            }
        }
        return null;
    }

    void onFrame(ByteBuf frame) {
        if (sent.isEmpty()) {
            throw new MalformedException("an answer came unasked");
        }
        // It stays queued while it is decoded, so that a malformed response fails it along with the rest.
        Runnable deliver = sent.getFirst().decode(frame, this::throttle);
        sent.removeFirst();
        lastUsedNanos = System.nanoTime();
        deliver.run();
        sendWaiting();
    }

    /** Starts the timeout checks, which {@link ConnectionSetup} needs first. */
    void startTimer() {
        checkTimeoutsAfter(TIMEOUT_CHECK_INTERVAL);
    }

    /** For {@link ConnectionSetup}. */
    void attach(Channel opened) {
        if (!isUsable()) {
            opened.close();
            throw failure(false);
        }
        channel = opened;
        counters.openConnections.increment();
    }

    /** For {@link ConnectionSetup}. */
    void setVersions(NodeApiVersions served) {
        versions = served;
    }

    /** For the setup and for logins, whose requests go ahead of those that are queued. */
    <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> callDuringSetup(
            Api<RequestT, ResponseT> api, RequestT request) {
        PendingRequest<RequestT, ResponseT> call =
                new PendingRequest<>(api, request, RequestTimeouts.upTo(settings.connectTimeout()));
        if (isUsable()) {
            write(call);
        } else {
            failSoon(call, failure(false));
        }
        return call.answer();
    }

    /** Does nothing for a client without credentials. */
    CompletableFuture<Void> logIn() {
        LoginCredentials credentials = settings.credentials();
        if (credentials == null) {
            return CompletableFuture.completedFuture(null);
        }
        return new SaslClientLogin(this, loop, credentials).run().thenAccept(lifetime -> {
            // Re-authenticates after three quarters of the session, which leaves time for requests in flight.
            long usedNanos = TimeUnit.MILLISECONDS.toNanos(lifetime.toMillis()) / 4 * 3;
            renewalNanos = usedNanos <= 0
                    ? OptionalLong.empty()
                    : OptionalLong.of(System.nanoTime() + Math.max(usedNanos, SHORTEST_SESSION.toNanos()));
        });
    }

    private void onReady() {
        ready.complete(this);
        sendWaiting();
    }

    private void sendWaiting() {
        while (!unsent.isEmpty() && isOpen() && !renewing) {
            long now = System.nanoTime();
            if (now - throttledUntilNanos < 0) {
                return;
            } else if (renewalNanos.isEmpty() || now - renewalNanos.getAsLong() < 0) {
                write(unsent.removeFirst());
            } else if (sent.isEmpty()) {
                renewLogin();
            } else {
                return;
            }
        }
    }

    private void renewLogin() {
        renewing = true;
        logIn().thenRun(() -> {
                    renewing = false;
                    sendWaiting();
                })
                .exceptionally(this::onBroken);
    }

    private void throttle(int millis) {
        if (millis > 0) {
            Duration time = Duration.ofMillis(millis);
            throttledUntilNanos = System.nanoTime() + time.toNanos();
            sent.forEach(call -> call.waitFrom(throttledUntilNanos));
            unsent.forEach(call -> call.waitFrom(throttledUntilNanos));
            loop.schedule(this::sendWaiting, time);
        }
    }

    private void write(PendingRequest<?, ?> call) {
        Channel open = Objects.requireNonNull(channel);
        ByteBuf frame;
        try {
            frame = call.encode(open.alloc(), versions.of(call.api()), ++correlationId, settings.clientId());
        } catch (RuntimeException | OutOfMemoryError cannotBeSaid) {
            failSoon(call, cannotBeSaid);
            return;
        }
        if (Objects.requireNonNull(checkTimeouts).getDelay(TimeUnit.NANOSECONDS) > TIMEOUT_CHECK_INTERVAL.toNanos()) {
            checkTimeoutsAfter(TIMEOUT_CHECK_INTERVAL);
        }
        sent.add(call);
        open.writeAndFlush(frame).addListener(written -> {
            if (!written.isSuccess()) {
                onBroken(written.cause());
            } else if (!call.expectsAnswer() && sent.remove(call)) {
                lastUsedNanos = System.nanoTime();
                loop.execute(() -> {
                    call.answer().complete(null);
                    sendWaiting();
                });
            }
        });
    }

    private void checkTimeouts() {
        long now = System.nanoTime();
        List<PendingRequest<?, ?>> calls =
                Stream.concat(sent.stream(), unsent.stream()).toList();
        calls.forEach(call -> call.checkTimeout(this, now));
        Duration idleLeft = settings.idleTimeout().minusNanos(now - lastUsedNanos);
        boolean isDialling = channel == null || setup.step() == Diagnosis.Step.TLS;
        if (isDialling && now - createdNanos >= settings.connectTimeout().toNanos()) {
            close("it was silent for " + Durations.describe(settings.connectTimeout()));
        } else if (!calls.isEmpty() || !ready.isDone()) {
            checkTimeoutsAfter(TIMEOUT_CHECK_INTERVAL);
        } else if (idleLeft.isNegative()) {
            abandon();
        } else {
            checkTimeoutsAfter(idleLeft);
        }
    }

    private void checkTimeoutsAfter(Duration delay) {
        if (checkTimeouts != null) {
            checkTimeouts.cancel(false);
        }
        if (isUsable()) {
            checkTimeouts = loop.schedule(this::checkTimeouts, delay);
        }
    }

    private TidelineException failure(boolean wasSent) {
        return refusal != null && !wasSent
                ? refusal.toPublic()
                : new ConnectionException(address, Objects.requireNonNull(fault), wasSent);
    }

    private void failSoon(PendingRequest<?, ?> call, Throwable failure) {
        loop.execute(() -> call.answer().completeExceptionally(failure));
    }
}
