package io.tideline.client.internal.network;

import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FindCoordinatorRequest;
import io.tideline.protocol.message.FindCoordinatorResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to the coordinator of one group or transactional id, which it finds with FindCoordinator. Owned by the
 * loop.
 */
public final class CoordinatorClient {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

    private final byte kind;
    private final String group;
    private final ConnectionPool nodes;
    private @Nullable Endpoint address;
    private @Nullable CompletableFuture<Endpoint> lookup;
    private @Nullable Endpoint lastAsked;
    private @Nullable NodeConnection connection;
    private int nodeId = -1;

    private CoordinatorClient(byte kind, String group, ConnectionPool nodes) {
        this.kind = kind;
        this.group = group;
        this.nodes = nodes;
    }

    public static CoordinatorClient ofGroup(String group, ConnectionPool nodes) {
        return new CoordinatorClient(GROUP, group, nodes);
    }

    public static CoordinatorClient ofTransactions(String transactionalId, ConnectionPool nodes) {
        return new CoordinatorClient(TRANSACTION, transactionalId, nodes);
    }

    public String group() {
        return group;
    }

    /** As of the last call. */
    public int nodeId() {
        return nodeId;
    }

    /** If not, no request of this client can have reached it. */
    public boolean hasBeenFound() {
        return connection != null;
    }

    /** Of the node that has answered the last call. */
    public NodeApiVersions versions() {
        return Objects.requireNonNull(connection).versions();
    }

    /** As of the last call. */
    public boolean isTideline() {
        return connection != null && connection.isTideline();
    }

    /** As of the last call. */
    public boolean serves(Api<?, ?> api) {
        return connection != null && connection.serves(api);
    }

    public <RequestT extends Message, ResponseT extends Message, T> CompletableFuture<T> call(
            Api<RequestT, ResponseT> api, RequestT request, Function<ResponseT, T> read) {
        return call(api, request, usualLimit(), read);
    }

    public Duration usualLimit() {
        return nodes.timeouts().limit();
    }

    /**
     * One attempt. A transient failure, which {@code read} may throw too, has the coordinator looked up again.
     *
     * @param limit how long the coordinator may be silent
     */
    public <RequestT extends Message, ResponseT extends Message, T> CompletableFuture<T> call(
            Api<RequestT, ResponseT> api, RequestT request, Duration limit, Function<ResponseT, T> read) {
        RequestTimeouts timeouts = new RequestTimeouts(
                RequestTimeouts.LATE,
                limit,
                late -> find().thenAccept(current -> {
                    if (!current.equals(late.address())) {
                        late.close("another node coordinates the group by now");
                    }
                }));
        return onConnection(open -> open.call(api, request, timeouts).thenApply(read));
    }

    /**
     * One attempt to find the coordinator and connect to it, with no request. After it, {@link #isTideline} and {@link
     * #serves} know that node.
     */
    public CompletableFuture<Void> connect() {
        return onConnection(opening -> opening.ready().thenAccept(open -> {}));
    }

    /** Closes the connection, to get rid of a request that the coordinator is holding, such as a JoinGroup. */
    public void hangUp() {
        if (connection != null) {
            connection.abandon();
        }
    }

    public CompletableFuture<Endpoint> find() {
        if (lookup == null || lookup.isDone()) {
            FindCoordinatorRequest request = FindCoordinatorRequest.builder()
                    .keyType(kind)
                    .coordinatorKeys(List.of(group))
                    .build();
            lookup = nodes.ask(Apis.FIND_COORDINATOR, request, lastAsked).thenApply(answer -> {
                lastAsked = answer.from().address();
                FindCoordinatorResponse.Coordinator found =
                        answer.response().coordinators().get(0);
                ClientErrors.check(found.errorCode(), found.errorMessage(), "find the coordinator of '" + group + "'");
                nodeId = found.nodeId();
                address = new Endpoint(found.host(), found.port());
                return address;
            });
        }
        return lookup;
    }

    private <T> CompletableFuture<T> onConnection(Function<NodeConnection, CompletableFuture<T>> use) {
        return (address != null ? CompletableFuture.completedFuture(address) : find())
                .thenCompose(found -> {
                    connection = nodes.connection(found, ConnectionPool.Purpose.COORDINATOR);
                    return use.apply(connection);
                })
                .whenComplete((value, failure) -> {
                    if (failure != null && ClientErrors.isTransient(failure)) {
                        address = null;
                    }
                });
    }
}
