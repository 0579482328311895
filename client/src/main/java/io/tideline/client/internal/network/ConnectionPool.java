package io.tideline.client.internal.network;

import io.tideline.client.AuthenticationException;
import io.tideline.client.TimedOutException;
import io.tideline.client.UnreachableException;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One client's connections, and the choice of a node for a request that any can answer. Owned by the loop. */
public final class ConnectionPool {
    /** A node answers each connection in order, so requests that it may hold get connections of their own. */
    public enum Purpose {
        /** Answered at once. */
        QUERIES,
        /** Requests that are forwarded to the controller. */
        CONTROLLER,
        /** Produces, fetches and changes. */
        DATA,
        /** Joins, heartbeats and commits. */
        COORDINATOR
    }

    /** An answer, and the connection that it came over. */
    public record Answer<T>(NodeConnection from, T response) {}

    private record Route(Endpoint address, Purpose purpose) {}

    private record Candidate(
            Endpoint address,
            boolean late,
            long failedAgoNanos,
            boolean unlisted,
            boolean justAsked,
            int load,
            boolean unconnected) {}

    private static final Comparator<Candidate> BEST_FIRST = Comparator.comparing(Candidate::late)
            .thenComparing(Comparator.comparingLong(Candidate::failedAgoNanos).reversed())
            .thenComparing(Candidate::unlisted)
            .thenComparing(Candidate::justAsked)
            .thenComparingInt(Candidate::load)
            .thenComparing(Candidate::unconnected);

    static final Duration REDIAL_PAUSE = Duration.ofMillis(100);

    private static final Duration FAILURE_MEMORY = Duration.ofSeconds(10);

    private final ClientLoop loop;
    private final ClientSettings settings;
    private final ClientCounters counters;
    private final Map<Route, NodeConnection> connections = new HashMap<>();
    private final Map<Integer, Endpoint> addresses = new HashMap<>();
    private final AuthenticationBackoff authenticationBackoff = new AuthenticationBackoff();
    private List<Endpoint> listed = List.of();
    private @Nullable String clusterId;
    private @Nullable CompletableFuture<NodeConnection> bootstrap;
    private @Nullable UnreachableException unreachable;
    private boolean closed;

    public ConnectionPool(ClientLoop loop, ClientSettings settings, ClientCounters counters) {
        this.loop = loop;
        this.settings = settings;
        this.counters = counters;
    }

    public RequestTimeouts timeouts() {
        return RequestTimeouts.upTo(settings.requestTimeout());
    }

    /** Of every node that has ever been listed, since the next answer may come from one that knows less. */
    public @Nullable Endpoint addressOf(int nodeId) {
        return addresses.get(nodeId);
    }

    /** Opens one if need be. For a moment after a failure it is the failed one, whose calls fail at once. */
    public NodeConnection connection(Endpoint address, Purpose purpose) {
        Route route = new Route(address, purpose);
        NodeConnection known = connections.get(route);
        if (known != null
                && (closed
                        || known.isUsable()
                        || (known.fault().isPresent()
                                && System.nanoTime() - known.lastUsedNanos() < REDIAL_PAUSE.toNanos()))) {
            return known;
        }
        NodeConnection refused = authenticationBackoff.rejectedConnection(address);
        if (refused != null) {
            return refused;
        }
        NodeConnection fresh = new NodeConnection(address, loop, settings, counters);
        fresh.ready().thenRun(() -> authenticationBackoff.reset(address));
        fresh.failed().thenRun(() -> authenticationBackoff.onEnded(fresh));
        connections.put(route, fresh);
        fresh.open(this::checkClusterId);
        if (closed) {
            fresh.close("the client has been closed");
        }
        return fresh;
    }

    /** The number of requests queued or in flight on one connection. It opens none. */
    public int load(Endpoint address, Purpose purpose) {
        NodeConnection known = connections.get(new Route(address, purpose));
        return known == null ? 0 : known.load();
    }

    /**
     * Asks the least loaded node, and while its answer is late, another as well. So the request must be safe to repeat.
     *
     * @param notAgain a node to avoid, since its last answer did not help
     */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<Answer<ResponseT>> ask(
            Api<RequestT, ResponseT> api, RequestT request, @Nullable Endpoint notAgain) {
        return ask(Purpose.QUERIES, api, request, notAgain);
    }

    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<Answer<ResponseT>> ask(
            Purpose purpose, Api<RequestT, ResponseT> api, RequestT request, @Nullable Endpoint notAgain) {
        return bootstrap().thenCompose(reached -> new HedgedRequest<>(purpose, api, request, notAgain).first);
    }

    /** Completes once the cluster has answered for the first time, and tries for that long. */
    public CompletableFuture<NodeConnection> reach(Duration limit) {
        return loop.retryWhile(UnreachableException.class::isInstance, "reach the cluster", limit, this::bootstrap)
                .exceptionally(failure -> {
                    throw new CompletionException(
                            failure instanceof TimedOutException && unreachable != null ? unreachable : failure);
                });
    }

    /** How the last attempt ended, if the cluster has been tried for a whole connect timeout and has never answered. */
    public @Nullable UnreachableException unreachable() {
        return unreachable;
    }

    public void learn(MetadataResponse cluster) {
        cluster.brokers().forEach(node -> addresses.put(node.nodeId(), new Endpoint(node.host(), node.port())));
        listed = cluster.brokers().stream()
                .map(node -> new Endpoint(node.host(), node.port()))
                .toList();
    }

    public void close() {
        closed = true;
        List.copyOf(connections.values()).forEach(connection -> connection.close("the client has been closed"));
    }

    private Optional<Endpoint> leastLoaded(Set<Endpoint> except, @Nullable Endpoint notAgain) {
        List<Endpoint> all = Stream.concat(listed.stream(), settings.bootstrap().stream())
                .distinct()
                .filter(address -> !except.contains(address))
                .collect(Collectors.toCollection(ArrayList::new));
        // Or every client that starts would choose the same node.
        Collections.shuffle(all, ThreadLocalRandom.current());
        long now = System.nanoTime();
        return all.stream()
                .map(address -> rate(address, address.equals(notAgain), now))
                .min(BEST_FIRST)
                .map(Candidate::address);
    }

    private Candidate rate(Endpoint address, boolean justAsked, long now) {
        List<NodeConnection> toNode = Stream.of(Purpose.values())
                .map(purpose -> connections.get(new Route(address, purpose)))
                .filter(Objects::nonNull)
                .toList();
        NodeConnection questions = connections.get(new Route(address, Purpose.QUERIES));
        return new Candidate(
                address,
                toNode.stream().anyMatch(connection -> connection.isLate(now)),
                toNode.stream()
                        .filter(connection -> connection.fault().isPresent())
                        .mapToLong(connection -> now - connection.lastUsedNanos())
                        .reduce(FAILURE_MEMORY.toNanos(), Math::min),
                !listed.contains(address),
                justAsked,
                toNode.stream().mapToInt(NodeConnection::load).sum(),
                questions == null || !questions.isOpen());
    }

    /** Producer ids and offsets mean nothing in another cluster, and using them there would lose records. */
    private Optional<String> checkClusterId(MetadataResponse cluster) {
        if (clusterId != null && cluster.clusterId() != null && !clusterId.equals(cluster.clusterId())) {
            return Optional.of(
                    "it belongs to cluster %s, and this client to %s".formatted(cluster.clusterId(), clusterId));
        }
        if (clusterId == null) {
            clusterId = cluster.clusterId();
        }
        if (listed.isEmpty()) {
            learn(cluster);
        }
        return Optional.empty();
    }

    private CompletableFuture<NodeConnection> bootstrap() {
        if (bootstrap == null || bootstrap.isCompletedExceptionally()) {
            bootstrap = new BootstrapAttempt(
                            loop, address -> connection(address, Purpose.QUERIES), authenticationBackoff)
                    .run(settings)
                    .whenComplete((reached, failure) ->
                            unreachable = failure instanceof UnreachableException none ? none : null);
        }
        return bootstrap;
    }

    /**
     * The first answer counts. It fails only when no node that was asked can still answer. After an authentication
     * failure every node is asked, and the failure is reported if a majority give it, since one node's bad certificate
     * must not stop the client.
     */
    private final class HedgedRequest<RequestT extends Message, ResponseT extends Message> {
        private final CompletableFuture<Answer<ResponseT>> first = new CompletableFuture<>();

        private final Purpose purpose;
        private final Api<RequestT, ResponseT> api;
        private final RequestT request;
        private final @Nullable Endpoint notAgain;
        private final Map<Endpoint, NodeConnection> awaited = new HashMap<>();
        private final Set<Endpoint> asked = new HashSet<>();
        private @Nullable AuthenticationException refusal;
        private @Nullable Throwable outage;
        private int refusals;

        HedgedRequest(Purpose purpose, Api<RequestT, ResponseT> api, RequestT request, @Nullable Endpoint notAgain) {
            this.purpose = purpose;
            this.api = api;
            this.request = request;
            this.notAgain = notAgain;
            askAnother();
        }

        private void askAnother() {
            long now = System.nanoTime();
            if (first.isDone() || !awaited.values().stream().allMatch(connection -> connection.isLate(now))) {
                return;
            }
            leastLoaded(refusal == null ? awaited.keySet() : asked, notAgain).ifPresent(address -> {
                asked.add(address);
                NodeConnection connection = connection(address, purpose);
                awaited.put(address, connection);
                connection
                        .call(api, request, timeouts().whileLate(late -> askAnother()))
                        .whenComplete((response, failure) -> {
                            awaited.remove(address);
                            if (failure == null) {
                                first.complete(new Answer<>(connection, response));
                            } else {
                                onFailed(failure);
                            }
                        });
            });
        }

        private void onFailed(Throwable failure) {
            if (failure instanceof AuthenticationException refused) {
                refusal = refused;
                refusals++;
            } else {
                outage = failure;
            }
            if (refusal != null) {
                askAnother();
            }
            if (awaited.isEmpty()) {
                first.completeExceptionally(refusals * 2 > asked.size() ? refusal : outage);
            }
        }
    }
}
