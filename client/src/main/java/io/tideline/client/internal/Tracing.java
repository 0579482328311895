package io.tideline.client.internal;

import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Receipt;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.RecordHandler;
import io.tideline.client.RecordTracer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls a user's {@link RecordTracer}, ends each span once, and keeps its exceptions from the records. Safe for any
 * thread.
 */
public final class Tracing {
    private static final Logger LOG = LoggerFactory.getLogger(Tracing.class);

    private final RecordTracer tracer;
    private final AtomicBoolean hasFailed = new AtomicBoolean();

    public Tracing(RecordTracer tracer) {
        this.tracer = tracer;
    }

    /** {@code send} gets the headers as the tracer has left them. */
    public CompletableFuture<Receipt> send(
            OutgoingRecord<?, ?> record, Function<List<Header>, CompletableFuture<Receipt>> send) {
        List<Header> headers = new ArrayList<>(record.headers());
        RecordTracer.SendSpan span;
        try {
            span = tracer.startSend(record, headers);
        } catch (RuntimeException e) {
            log(e);
            return send.apply(new ArrayList<>(record.headers()));
        }
        try {
            CompletableFuture<Receipt> delivery = send.apply(headers);
            delivery.whenComplete((receipt, failure) -> end(() -> span.end(receipt, failure)));
            return delivery;
        } catch (RuntimeException | Error e) {
            end(() -> span.end(null, e));
            throw e;
        }
    }

    public <K, V, E extends Exception> void process(
            ReceivedRecord<K, V> record, @Nullable String group, RecordHandler<K, V, E> handler) throws E {
        RecordTracer.ProcessSpan span;
        try {
            span = tracer.startProcess(record, group);
        } catch (RuntimeException e) {
            log(e);
            handler.handle(record);
            return;
        }
        try {
            handler.handle(record);
        } catch (Throwable e) {
            end(() -> span.end(e));
            throw e;
        }
        end(() -> span.end(null));
    }

    private void end(Runnable hook) {
        try {
            hook.run();
        } catch (RuntimeException e) {
            log(e);
        }
    }

    private void log(RuntimeException failure) {
        if (hasFailed.getAndSet(true)) {
            LOG.debug("The tracer failed.", failure);
        } else {
            LOG.warn("The tracer failed. Records go on without it, and further failures are logged at DEBUG.", failure);
        }
    }
}
