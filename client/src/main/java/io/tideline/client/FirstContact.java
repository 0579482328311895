package io.tideline.client;

import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tries every given address until one answers. Until then a failure is probably a mistake in the client's options, so it
 * is looked into and reported early. Owned by the loop.
 */
final class FirstContact {
    /** How long a refusal waits for another address to do better. */
    private static final Duration SECOND_OPINION = Duration.ofSeconds(1);

    private final Loop loop;
    private final Function<Endpoint, Connection> connections;
    private final Lockouts lockouts;
    private final CompletableFuture<Connection> reached = new CompletableFuture<>();
    private final Map<Endpoint, String> faults = new LinkedHashMap<>();
    private final Set<Endpoint> tried = new HashSet<>();
    private @Nullable AuthenticationException refusal;

    FirstContact(Loop loop, Function<Endpoint, Connection> connections, Lockouts lockouts) {
        this.loop = loop;
        this.connections = connections;
        this.lockouts = lockouts;
    }

    CompletableFuture<Connection> make(ClientSettings settings) {
        settings.bootstrap().forEach(address -> faults.put(address, "no answer"));
        giveUpAfter(settings.connectTimeout());
        settings.bootstrap().forEach(this::knock);
        return reached;
    }

    private void knock(Endpoint address) {
        if (reached.isDone()) {
            return;
        }
        Connection connection = connections.apply(address);
        connection.greeted().whenComplete((open, failure) -> {
            if (failure == null) {
                reached.complete(open);
            } else if (!reached.isDone()) {
                connection.fault().ifPresent(fault -> faults.put(address, fault));
                connection.inquire().thenRun(() -> onFailed(connection));
            }
        });
    }

    private void onFailed(Connection connection) {
        lockouts.note(connection);
        tried.add(connection.address());
        if (connection.refusal().isEmpty()) {
            loop.schedule(() -> knock(connection.address()), Nodes.REDIAL_PAUSE);
        } else if (refusal == null) {
            refusal = connection.refusal().get().toPublic();
            giveUpAfter(SECOND_OPINION);
        }
        if (refusal != null && tried.size() == faults.size()) {
            reached.completeExceptionally(refusal);
        }
    }

    private void giveUpAfter(Duration time) {
        ScheduledFuture<?> timer =
                loop.schedule(() -> reached.completeExceptionally(refusal != null ? refusal : unreachable()), time);
        reached.whenComplete((open, failure) -> timer.cancel(false));
    }

    private UnreachableException unreachable() {
        return new UnreachableException(
                "Cannot reach a cluster at %s. Check the address, and that the cluster is running."
                        .formatted(faults.entrySet().stream()
                                .map(fault -> "%s (%s)".formatted(fault.getKey(), fault.getValue()))
                                .collect(Collectors.joining(" or "))));
    }
}
