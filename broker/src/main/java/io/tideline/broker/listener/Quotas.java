package io.tideline.broker.listener;

import io.tideline.metadata.access.QuotaEntity;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Byte rates for users and client ids, on this node alone. A second's worth may come at once. For any thread. */
final class Quotas {
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_DEBT_NANOS = TimeUnit.DAYS.toNanos(1);

    /** Clients choose their ids freely. Beyond these bounds, they share. */
    private static final int MAX_ID_CHARS = 256;

    private static final int MAX_BUDGETS = 50_000;

    enum Kind {
        PRODUCE("producer_byte_rate"),
        FETCH("consumer_byte_rate");

        private final String key;

        Kind(String key) {
            this.key = key;
        }
    }

    /** What some clients share. The rate is part of it, so that a new quota starts with no debt. */
    record Budget(
            Kind kind, @Nullable String user, @Nullable String clientId, double bytesPerSecond) {}

    private final Users users;

    /** When each will have earned what it has spent. */
    private final Map<Budget, Long> paidAtNanos = new HashMap<>();

    private long sweptAtNanos;

    Quotas(Users users) {
        this.users = users;
    }

    /** By Kafka's precedence: the user counts before the client id, and for each a name before the default before nothing. */
    Optional<Budget> budgetOf(Kind kind, String user, String clientId) {
        for (String userPart : Arrays.asList(user, QuotaEntity.DEFAULT, null)) {
            for (String idPart : Arrays.asList(clientId, QuotaEntity.DEFAULT, null)) {
                Double rate = userPart == null && idPart == null
                        ? null
                        : users.quotas(new QuotaEntity(userPart, idPart)).get(kind.key);
                if (rate != null) {
                    return Optional.of(new Budget(
                            kind,
                            userPart == null ? null : user,
                            idPart == null ? null : clientId.substring(0, Math.min(clientId.length(), MAX_ID_CHARS)),
                            rate));
                }
            }
        }
        return Optional.empty();
    }

    /** Returns for how long the budget is then in debt. */
    synchronized long spend(Budget budget, long bytes, long nowNanos) {
        if (nowNanos - sweptAtNanos > 10 * BURST_NANOS) {
            sweptAtNanos = nowNanos;
            paidAtNanos.values().removeIf(paid -> paid <= nowNanos - BURST_NANOS);
        }
        Budget charged = paidAtNanos.size() < MAX_BUDGETS || paidAtNanos.containsKey(budget)
                ? budget
                : new Budget(budget.kind(), budget.user(), null, budget.bytesPerSecond());
        long from = Math.max(nowNanos - BURST_NANOS, paidAtNanos.getOrDefault(charged, Long.MIN_VALUE));
        long paid = from + Math.min(LONGEST_DEBT_NANOS, (long) (bytes * 1e9 / budget.bytesPerSecond()));
        paidAtNanos.put(charged, paid);
        return Math.max(0, paid - nowNanos);
    }
}
