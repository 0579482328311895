package io.tideline.broker.listener;

import io.netty.util.concurrent.Ticker;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.access.QuotaKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's cached view of the {@link ClientQuotas}. It is refreshed when the quotas or the client id change.
 * Safe for any thread.
 */
final class ClientThrottle {
    /**
     * The longest throttle time in a response. Clients back off for all of it, even if the quota is raised meanwhile.
     */
    static final long MAX_THROTTLE_TIME_MILLIS = 10_000;

    /** The longest delay for the request time quota, which delays a client's heartbeats too. */
    private static final long LONGEST_TIME_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final List<QuotaKind> KINDS = QuotaKind.of(new QuotaEntity(QuotaEntity.DEFAULT, null));

    private record Known(long version, @Nullable String clientId, Map<QuotaKind, ClientQuotas.Budget> budgets) {}

    private final ClientQuotas quotas;
    private final Users users;
    private final Supplier<Caller> caller;
    private final Ticker ticker;
    private volatile @Nullable Known known;

    ClientThrottle(ClientQuotas quotas, Users users, Supplier<Caller> caller, Ticker ticker) {
        this.quotas = quotas;
        this.users = users;
        this.caller = caller;
        this.ticker = ticker;
    }

    boolean limits(QuotaKind kind, @Nullable String clientId) {
        return budget(kind, clientId).isPresent();
    }

    long debtNanos(QuotaKind kind, @Nullable String clientId) {
        return spendNanos(kind, clientId, 0);
    }

    /** Returns the throttle time for the response, in milliseconds. */
    int spend(QuotaKind kind, @Nullable String clientId, long amount) {
        return (int)
                Math.min(MAX_THROTTLE_TIME_MILLIS, TimeUnit.NANOSECONDS.toMillis(spendNanos(kind, clientId, amount)));
    }

    /** One second's worth of the fetch quota, so that one response is not followed by minutes of throttling. */
    int largestFetch(@Nullable String clientId) {
        return budget(QuotaKind.FETCH, clientId)
                .map(budget -> (int) budget.perSecond())
                .orElse(Integer.MAX_VALUE);
    }

    private long spendNanos(QuotaKind kind, @Nullable String clientId, long amount) {
        Optional<ClientQuotas.Budget> budget = budget(kind, clientId);
        long debtNanos = budget.isEmpty() ? 0 : quotas.spend(budget.get(), amount, ticker.nanoTime());
        return kind == QuotaKind.REQUEST_TIME ? Math.min(debtNanos, LONGEST_TIME_WAIT_NANOS) : debtNanos;
    }

    private Optional<ClientQuotas.Budget> budget(QuotaKind kind, @Nullable String clientId) {
        Known now = known;
        long version = users.version();
        if (now == null || now.version() != version || !Objects.equals(now.clientId(), clientId)) {
            String user = caller.get().user();
            String id = Objects.requireNonNullElse(clientId, "");
            Map<QuotaKind, ClientQuotas.Budget> budgets = new HashMap<>();
            KINDS.forEach(one -> quotas.budgetOf(one, user, id).ifPresent(budget -> budgets.put(one, budget)));
            now = new Known(version, clientId, Map.copyOf(budgets));
            known = now;
        }
        return Optional.ofNullable(now.budgets().get(kind));
    }
}
