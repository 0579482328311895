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

/** Rates for users, client ids and addresses, on this node alone. A second's worth may come at once. For any thread. */
final class ClientQuotas {
    private static final long BURST_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_DEBT_NANOS = TimeUnit.DAYS.toNanos(1);

    /** Clients choose their ids freely. Beyond these bounds, they share. */
    private static final int MAX_ID_CHARS = 256;

    private static final int MAX_BUDGETS = 50_000;

    /** Topics are created in bursts, and this is the burst that Kafka allows. */
    private static final long MUTATION_BURST_NANOS = TimeUnit.SECONDS.toNanos(11);

    /** A request waits a second at most for its share of time, so without a bound a burst would be paid for over hours. */
    private static final long LONGEST_TIME_DEBT_NANOS = TimeUnit.SECONDS.toNanos(11);

    private static final double NANOS_PER_PERCENT = 1e7;

    /** What some clients share. The rate is part of it, so that a new quota starts with no debt. */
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

    /** When each will have earned what it has spent. */
    private final Map<Budget, Long> paidAtNanos = new HashMap<>();

    private long sweptAtNanos;

    ClientQuotas(Users users) {
        this.users = users;
    }

    /** By Kafka's precedence: the user counts before the client id, and for each a name before the default before nothing. */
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

    /** For the connections that one address opens. */
    Optional<Budget> budgetOf(String address) {
        return Stream.of(address, QuotaEntity.DEFAULT)
                .map(name -> users.quotas(QuotaEntity.ofAddress(name)).get(QuotaKind.CONNECTIONS.key()))
                .filter(Objects::nonNull)
                .findFirst()
                .map(rate -> new Budget(QuotaKind.CONNECTIONS, address, null, rate));
    }

    /** Returns for how long the budget is then in debt. */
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
