package io.tideline.broker.listener;

import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.access.QuotaKind;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Token buckets for the quotas of users, client ids and addresses on this node. They allow a burst of one second's
 * worth. Safe for any thread.
 */
final class ClientQuotas {
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_DEBT_NANOS = TimeUnit.DAYS.toNanos(1);

    /** Clients choose their ids freely. Beyond these bounds, several ids share a budget. */
    private static final int MAX_ID_CHARS = 256;

    private static final int MAX_BUDGETS = 50_000;

    /** Topics are created in bursts, and this is the burst that Kafka allows. */
    private static final long MUTATION_BURST_NANOS = TimeUnit.SECONDS.toNanos(11);

    /**
     * A request is throttled for at most a second for request time, so without this bound a burst would be paid off
     * over hours.
     */
    private static final long LONGEST_TIME_DEBT_NANOS = TimeUnit.SECONDS.toNanos(11);

    private static final double NANOS_PER_PERCENT = 1e7;

    /**
     * The key of a token bucket, which several clients may share. It includes the rate, so that a changed quota starts
     * with no debt.
     */
    record Budget(
            QuotaKind kind,
            @Nullable String owner,
            @Nullable String clientId,
            double perSecond) {
        long burstNanos() {
            return kind == QuotaKind.MUTATIONS ? MUTATION_BURST_NANOS : BURST_NANOS;
        }
    }

    private final Users users;

    /** The time at which each budget is out of debt. */
    private final Map<Budget, Long> paidAtNanos = new HashMap<>();

    private long sweptAtNanos;

    ClientQuotas(Users users) {
        this.users = users;
    }

    /**
     * Finds the quota by Kafka's precedence: user before client id, and for each an exact name, then the default, then
     * none.
     */
    Optional<Budget> budgetOf(QuotaKind kind, String user, String clientId) {
        for (String userPart : Arrays.asList(user, QuotaEntity.DEFAULT, null)) {
            for (String idPart : Arrays.asList(clientId, QuotaEntity.DEFAULT, null)) {
                Double rate = userPart == null && idPart == null
                        ? null
                        : users.quotas(new QuotaEntity(userPart, idPart)).get(kind.key());
                if (rate != null) {
                    return Optional.of(new Budget(
                            kind,
                            userPart == null ? null : user,
                            idPart == null ? null : clientId.substring(0, Math.min(clientId.length(), MAX_ID_CHARS)),
                            kind == QuotaKind.REQUEST_TIME ? rate * NANOS_PER_PERCENT : rate));
                }
            }
        }
        return Optional.empty();
    }

    /** The connection rate quota of an address. */
    Optional<Budget> budgetOf(String address) {
        return Stream.of(address, QuotaEntity.DEFAULT)
                .map(name -> users.quotas(QuotaEntity.ofAddress(name)).get(QuotaKind.CONNECTIONS.key()))
                .filter(Objects::nonNull)
                .findFirst()
                .map(rate -> new Budget(QuotaKind.CONNECTIONS, address, null, rate));
    }

    /** Charges a budget, and returns for how long it is then in debt. */
    synchronized long spend(Budget budget, long amount, long nowNanos) {
        if (nowNanos - sweptAtNanos > 10 * BURST_NANOS) {
            sweptAtNanos = nowNanos;
            paidAtNanos
                    .entrySet()
                    .removeIf(
                            paid -> paid.getValue() <= nowNanos - paid.getKey().burstNanos());
        }
        Budget charged = paidAtNanos.size() < MAX_BUDGETS || paidAtNanos.containsKey(budget)
                ? budget
                : new Budget(
                        budget.kind(),
                        budget.kind() == QuotaKind.CONNECTIONS ? "" : budget.owner(),
                        null,
                        budget.perSecond());
        long from = Math.max(nowNanos - budget.burstNanos(), paidAtNanos.getOrDefault(charged, Long.MIN_VALUE));
        long paid = from + Math.min(LONGEST_DEBT_NANOS, (long) (amount * 1e9 / budget.perSecond()));
        if (budget.kind() == QuotaKind.REQUEST_TIME) {
            paid = Math.min(paid, nowNanos + LONGEST_TIME_DEBT_NANOS);
        }
        paidAtNanos.put(charged, paid);
        return Math.max(0, paid - nowNanos);
    }
}
