package io.tideline.broker.listener;

import io.netty.util.concurrent.Ticker;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's view of the {@link Quotas}, which it looks up again only when they or its client id have changed. For any thread. */
final class Throttle {
    /** Clients stay silent for as long as they are told to, whatever becomes of the quota meanwhile. */
    static final long LONGEST_TOLD_MILLIS = 10_000;

    private record Known(
            long version, @Nullable String clientId, Optional<Quotas.Budget> produce, Optional<Quotas.Budget> fetch) {}

    private final Quotas quotas;
    private final Users users;
    private final Supplier<Caller> caller;
    private final Ticker ticker;
    private volatile @Nullable Known known;

    Throttle(Quotas quotas, Users users, Supplier<Caller> caller, Ticker ticker) {
        this.quotas = quotas;
        this.users = users;
        this.caller = caller;
        this.ticker = ticker;
    }

    long debtNanos(Quotas.Kind kind, @Nullable String clientId) {
        return spendNanos(kind, clientId, 0);
    }

    /** Returns the throttle time for the response, in milliseconds. */
    int spend(Quotas.Kind kind, @Nullable String clientId, long bytes) {
        return (int) Math.min(LONGEST_TOLD_MILLIS, TimeUnit.NANOSECONDS.toMillis(spendNanos(kind, clientId, bytes)));
    }

    /** A second's worth, lest one response be followed by minutes of silence. */
    int largestFetch(@Nullable String clientId) {
        return budget(Quotas.Kind.FETCH, clientId)
                .map(budget -> (int) budget.bytesPerSecond())
                .orElse(Integer.MAX_VALUE);
    }

    private long spendNanos(Quotas.Kind kind, @Nullable String clientId, long bytes) {
        Optional<Quotas.Budget> budget = budget(kind, clientId);
        return budget.isEmpty() ? 0 : quotas.spend(budget.get(), bytes, ticker.nanoTime());
    }

    private Optional<Quotas.Budget> budget(Quotas.Kind kind, @Nullable String clientId) {
        Known now = known;
        long version = users.version();
        if (now == null || now.version() != version || !Objects.equals(now.clientId(), clientId)) {
            String user = caller.get().user();
            String id = Objects.requireNonNullElse(clientId, "");
            now = new Known(
                    version,
                    clientId,
                    quotas.budgetOf(Quotas.Kind.PRODUCE, user, id),
                    quotas.budgetOf(Quotas.Kind.FETCH, user, id));
            known = now;
        }
        return kind == Quotas.Kind.PRODUCE ? now.produce() : now.fetch();
    }
}
