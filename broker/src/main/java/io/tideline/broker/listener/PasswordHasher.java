package io.tideline.broker.listener;

import io.tideline.broker.sasl.SaslStep;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Checks PLAIN passwords on another thread, since hashing is too slow for an event loop. Each address has a bounded
 * queue, so that it cannot keep others out.
 */
final class PasswordHasher {
    private static final int MAX_WAITING_FOR_AN_ADDRESS = 100;

    private final Executor thread;
    private final Map<String, Integer> waiting = new HashMap<>();

    PasswordHasher(Executor thread) {
        this.thread = thread;
    }

    /** Empty if that address has too many checks waiting. */
    synchronized Optional<CompletableFuture<SaslStep>> run(String address, Supplier<SaslStep> check) {
        if (waiting.getOrDefault(address, 0) >= MAX_WAITING_FOR_AN_ADDRESS) {
            return Optional.empty();
        }
        waiting.merge(address, 1, Integer::sum);
        return Optional.of(CompletableFuture.supplyAsync(check, thread).whenComplete((step, bug) -> onDone(address)));
    }

    private synchronized void onDone(String address) {
        waiting.computeIfPresent(address, (same, count) -> count == 1 ? null : count - 1);
    }
}
