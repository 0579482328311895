package io.tideline.client.internal.network;

import io.tideline.client.AuthenticationException;
import io.tideline.client.UnreachableException;
import io.tideline.client.internal.ClientLoop;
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
 * Tries every bootstrap address until one answers. Until then a failure is probably a mistake in the client's options,
 * so it is diagnosed and reported early. Owned by the loop.
 */
final class BootstrapAttempt {
    /** How long the other addresses get to succeed once one has rejected the client. */
    private static final Duration WAIT_AFTER_REJECTION = Duration.ofSeconds(1);

    private final ClientLoop loop;
    private final Function<Endpoint, NodeConnection> connections;
    private final AuthenticationBackoff authenticationBackoff;
    private final CompletableFuture<NodeConnection> reached = new CompletableFuture<>();
    private final Map<Endpoint, String> faults = new LinkedHashMap<>();
    private final Set<Endpoint> tried = new HashSet<>();
    private @Nullable AuthenticationException refusal;

    BootstrapAttempt(
            ClientLoop loop,
            Function<Endpoint, NodeConnection> connections,
            AuthenticationBackoff authenticationBackoff) {
        this.loop = loop;
        this.connections = connections;
        this.authenticationBackoff = authenticationBackoff;
    }

    CompletableFuture<NodeConnection> run(ClientSettings settings) {
        settings.bootstrap().forEach(address -> faults.put(address, "no answer"));
        giveUpAfter(settings.connectTimeout());
        settings.bootstrap().forEach(this::tryAddress);
        return reached;
    }

    private void tryAddress(Endpoint address) {
        if (reached.isDone()) {
            return;
        }
        NodeConnection connection = connections.apply(address);
        connection.ready().whenComplete((open, failure) -> {
            if (failure == null) {
                reached.complete(open);
            } else if (!reached.isDone()) {
                connection.fault().ifPresent(fault -> faults.put(address, fault));
                connection.diagnoseHangUp().thenRun(() -> onFailed(connection));
            }
        });
    }

    private void onFailed(NodeConnection connection) {
        authenticationBackoff.onEnded(connection);
        tried.add(connection.address());
        if (connection.refusal().isEmpty()) {
            loop.schedule(() -> tryAddress(connection.address()), ConnectionPool.REDIAL_PAUSE);
        } else if (refusal == null) {
            refusal = connection.refusal().get().toPublic();
            giveUpAfter(WAIT_AFTER_REJECTION);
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
