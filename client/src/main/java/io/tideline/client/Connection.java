package io.tideline.client;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.ApiVersionsRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket to one node, which answers in order. Calls made while it opens wait for the greeting. It is never opened
 * again. Owned by the loop, where its futures complete, though never within the call that made them.
 */
final class Connection {
    static final MetadataRequest NODES_ONLY = new MetadataRequest(List.of(), false, false, false);

    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);
    private static final ApiVersionsRequest GREETING = new ApiVersionsRequest("tideline", softwareVersion());

    private final Endpoint address;
    private final Loop loop;
    private final ClientSettings settings;
    private final Counts counts;
    private final ArrayDeque<Call<?, ?>> unsent = new ArrayDeque<>();
    private final ArrayDeque<Call<?, ?>> sent = new ArrayDeque<>();
    private final CompletableFuture<Connection> greeted = new CompletableFuture<>();
    private final CompletableFuture<Void> failed = new CompletableFuture<>();
    private final long createdNanos = System.nanoTime();
    private long lastUsedNanos = createdNanos;
    private Versions versions = Versions.GREETING;
    private @Nullable Channel channel;
    private @Nullable String fault;
    private @Nullable ScheduledFuture<?> watch;
    private boolean abandoned;
    private int correlationId;

    Connection(Endpoint address, Loop loop, ClientSettings settings, Counts counts) {
        this.address = address;
        this.loop = loop;
        this.settings = settings;
        this.counts = counts;
    }

    /** {@code admit} is shown what the node says of its cluster, and returns the objection to it, if any. */
    void open(Function<MetadataResponse, Optional<String>> admit) {
        watchAfter(WATCH_INTERVAL);
        new Dialer(loop, settings.connectTimeout())
                .dial(address, this)
                .thenCompose(opened -> {
                    if (!isUsable()) {
                        opened.close();
                        throw failure(false);
                    }
                    channel = opened;
                    counts.openConnections.increment();
                    return greet(Apis.API_VERSIONS, GREETING);
                })
                .thenCompose(served -> {
                    versions = new Versions(served);
                    return greet(Apis.METADATA, NODES_ONLY);
                })
                .thenAccept(cluster -> admit.apply(cluster).ifPresentOrElse(this::close, this::onGreeted))
                .exceptionally(failure -> {
                    close(
                            Loop.causeOf(failure) instanceof RefusedException
                                    ? "it is older than Kafka 3.1"
                                    : Dialer.describe(failure));
                    return null;
                });
    }

    Endpoint address() {
        return address;
    }

    /** Completes when the node has been greeted. */
    CompletableFuture<Connection> greeted() {
        return greeted;
    }

    /** Completes when it ends, unless it was abandoned. */
    CompletableFuture<Void> failed() {
        return failed;
    }

    /** Whether it is open or opening. */
    boolean isUsable() {
        return fault == null;
    }

    boolean isOpen() {
        return isUsable() && greeted.isDone();
    }

    Versions versions() {
        return versions;
    }

    boolean isTideline() {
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
        return unsent.size() + (greeted.isDone() ? sent.size() : 0);
    }

    boolean isLate(long nowNanos) {
        return greeted.isDone()
                ? !sent.isEmpty() && sent.getFirst().isLate(nowNanos)
                : nowNanos - createdNanos >= Patience.LATE.toNanos();
    }

    /** A Produce that asks for no answer completes with null once it is written. */
    <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> call(
            Api<RequestT, ResponseT> api, RequestT request, Patience patience) {
        Call<RequestT, ResponseT> call = new Call<>(api, request, patience);
        if (!isUsable()) {
            failSoon(call, failure(false));
        } else if (greeted.isDone()) {
            write(call);
        } else {
            unsent.add(call);
        }
        return call.answer();
    }

    /** Fails what is under way, oldest first. {@code why} is a clause about the node. */
    void close(String why) {
        if (!isUsable()) {
            return;
        }
        LOG.debug("Closing the connection to {}: {}", address, why);
        fault = why;
        lastUsedNanos = System.nanoTime();
        Objects.requireNonNull(watch).cancel(false);
        if (channel != null) {
            counts.openConnections.decrement();
            channel.close();
        }
        sent.forEach(call -> failSoon(call, failure(true)));
        unsent.forEach(call -> failSoon(call, failure(false)));
        sent.clear();
        unsent.clear();
        greeted.completeExceptionally(failure(false));
        if (!abandoned) {
            failed.complete(null);
        }
    }

    /** Closes it through no fault of the node's. */
    void abandon() {
        abandoned = abandoned || isUsable();
        close("the client hung up");
    }

    void onFrame(ByteBuf frame) {
        if (sent.isEmpty()) {
            throw new MalformedException("an answer came unasked");
        }
        // It stays in line while it is decoded, so that a bad answer fails it along with the rest.
        Runnable deliver = sent.getFirst().decode(frame);
        sent.removeFirst();
        lastUsedNanos = System.nanoTime();
        deliver.run();
    }

    private <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> greet(
            Api<RequestT, ResponseT> api, RequestT request) {
        Call<RequestT, ResponseT> call = new Call<>(api, request, Patience.upTo(settings.connectTimeout()));
        write(call);
        return call.answer();
    }

    private void onGreeted() {
        while (!unsent.isEmpty()) {
            write(unsent.removeFirst());
        }
        greeted.complete(this);
    }

    private void write(Call<?, ?> call) {
        Channel open = Objects.requireNonNull(channel);
        ByteBuf frame;
        try {
            frame = call.encode(open.alloc(), versions.of(call.api()), ++correlationId, settings.clientId());
        } catch (RuntimeException | OutOfMemoryError cannotBeSaid) {
            failSoon(call, cannotBeSaid);
            return;
        }
        if (Objects.requireNonNull(watch).getDelay(TimeUnit.NANOSECONDS) > WATCH_INTERVAL.toNanos()) {
            watchAfter(WATCH_INTERVAL);
        }
        sent.add(call);
        open.writeAndFlush(frame).addListener(written -> {
            if (!written.isSuccess()) {
                close(Dialer.describe(written.cause()));
            } else if (!call.expectsAnswer() && sent.remove(call)) {
                lastUsedNanos = System.nanoTime();
                loop.execute(() -> call.answer().complete(null));
            }
        });
    }

    private void watch() {
        long now = System.nanoTime();
        List<Call<?, ?>> calls = Stream.concat(sent.stream(), unsent.stream()).toList();
        calls.forEach(call -> call.watch(this, now));
        Duration idleLeft = settings.idleTimeout().minusNanos(now - lastUsedNanos);
        if (channel == null && now - createdNanos >= settings.connectTimeout().toNanos()) {
            close("it was silent for " + Options.describe(settings.connectTimeout()));
        } else if (!calls.isEmpty() || !greeted.isDone()) {
            watchAfter(WATCH_INTERVAL);
        } else if (idleLeft.isNegative()) {
            abandon();
        } else {
            watchAfter(idleLeft);
        }
    }

    private void watchAfter(Duration delay) {
        if (watch != null) {
            watch.cancel(false);
        }
        if (isUsable()) {
            watch = loop.schedule(this::watch, delay);
        }
    }

    /** In a repackaged jar this is the program's version, and Kafka refuses a greeting with other characters. */
    private static String softwareVersion() {
        String version = Connection.class.getPackage().getImplementationVersion();
        return version != null && version.matches("[a-zA-Z0-9]+([.-]+[a-zA-Z0-9]+)*") ? version : "unknown";
    }

    private ConnectionException failure(boolean wasSent) {
        return new ConnectionException(address, Objects.requireNonNull(fault), wasSent);
    }

    private void failSoon(Call<?, ?> call, Throwable failure) {
        loop.execute(() -> call.answer().completeExceptionally(failure));
    }
}
