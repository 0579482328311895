package io.tideline.broker.listener;

import io.netty.util.concurrent.Ticker;
import io.tideline.metadata.access.QuotaKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Limits the rate of new connections, by each address's quota and by the node's own limit. Safe for any thread. */
final class ConnectionRate {
    /** A connection that would wait longer is closed, so that a flood does not pile up. */
    private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How long to wait before reading from a new connection, or why it is refused. */
    record Turn(long waitNanos, Optional<String> refusal) {}

    private final ClientQuotas quotas;
    private final ConnectionTable connections;
    private final Ticker ticker;

    ConnectionRate(ClientQuotas quotas, ConnectionTable connections, Ticker ticker) {
        this.quotas = quotas;
        this.connections = connections;
        this.ticker = ticker;
    }

    /** A refused connection is not charged, so an address that is over its quota does not use up the node's rate. */
    Turn take(String address) {
        long nowNanos = ticker.nanoTime();
        int nodeRate = connections.limits().perSecond();
        List<ClientQuotas.Budget> budgets =
                new ArrayList<>(quotas.budgetOf(address).stream().toList());
        if (nodeRate < Integer.MAX_VALUE) {
            budgets.add(new ClientQuotas.Budget(QuotaKind.CONNECTIONS, null, null, nodeRate));
        }
        for (ClientQuotas.Budget budget : budgets) {
            if (quotas.spend(budget, 0, nowNanos) >= LONGEST_WAIT_NANOS) {
                return new Turn(
                        0,
                        Optional.of(
                                budget.owner() == null
                                        ? "connections come faster than 'max.connection.creation.rate' allows"
                                        : "its address connects faster than its 'connection_creation_rate' allows"));
            }
        }
        return new Turn(
                budgets.stream()
                        .mapToLong(budget -> quotas.spend(budget, 1, nowNanos))
                        .max()
                        .orElse(0),
                Optional.empty());
    }
}
