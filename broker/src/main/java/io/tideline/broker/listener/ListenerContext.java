package io.tideline.broker.listener;

import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.util.concurrent.EventExecutor;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.protocol.text.RateLimitedLog;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all of a node's client connections share. */
record ListenerContext(
        RequestDispatcher dispatcher,
        ListenerLimits limits,
        ListenerMeters meters,
        ConnectionQuotas connectionQuotas,
        Users users,
        ClientQuotas quotas,
        ConnectionRate connectionRate,
        RateLimitedLog closings,
        PasswordHasher hasher,
        BooleanSupplier isClosed) {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    static ListenerContext of(
            ApiTable apis,
            ListenerLimits limits,
            Users users,
            MeterRegistry registry,
            EventExecutor timer,
            Executor hasher,
            BooleanSupplier isClosed) {
        ConnectionQuotas connectionQuotas = new ConnectionQuotas(limits, timer);
        ClientQuotas quotas = new ClientQuotas(users);
        return new ListenerContext(
                apis.dispatcher(limits, registry),
                limits,
                ListenerMeters.in(registry, connectionQuotas, limits),
                connectionQuotas,
                users,
                quotas,
                new ConnectionRate(quotas, connectionQuotas.connections(), timer.ticker()),
                new RateLimitedLog(
                        50,
                        Duration.ofSeconds(10),
                        () -> TimeUnit.NANOSECONDS.toMillis(timer.ticker().nanoTime()),
                        LOG::warn),
                new PasswordHasher(hasher),
                isClosed);
    }

    /** Logs and counts a connection that the node closes. {@code request} is null if no request is the cause. */
    void noteClosing(Channel channel, ListenerMeters.Cause cause, @Nullable String request, String reason) {
        meters.closed(cause).increment();
        closings.add(
                () -> "Closing the connection from %s%s: %s"
                        .formatted(channel.remoteAddress(), request == null ? "" : " (" + request + ")", reason),
                () -> LOG.warn(
                        "Too many connections are being closed to log each. The metric tideline_listener_closed_total counts them."));
    }
}
