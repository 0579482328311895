package io.tideline.client;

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

/** The node that coordinates one group or transactional id, found through whichever node is least loaded. Owned by the loop. */
final class Coordinator {
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

    private final byte kind;
    private final String group;
    private final Nodes nodes;
    private @Nullable Endpoint address;
    private @Nullable CompletableFuture<Endpoint> lookup;
    private @Nullable Endpoint lastAsked;
    private @Nullable Connection connection;
    private int nodeId = -1;

    private Coordinator(byte kind, String group, Nodes nodes) {
        this.kind = kind;
        this.group = group;
        this.nodes = nodes;
    }

    static Coordinator ofGroup(String group, Nodes nodes) {
        return new Coordinator(GROUP, group, nodes);
    }

    static Coordinator ofTransactions(String transactionalId, Nodes nodes) {
        return new Coordinator(TRANSACTION, transactionalId, nodes);
    }

    String group() {
        return group;
    }

    /** As of the last call. */
    int nodeId() {
        return nodeId;
    }

    /** If not, it cannot have heard from this client. */
    boolean hasBeenFound() {
        return connection != null;
    }

    /** Of the node that has answered the last call. */
    Versions versions() {
        return Objects.requireNonNull(connection).versions();
    }

    /** As of the last call. */
    boolean isTideline() {
        return connection != null && connection.isTideline();
    }

    /** As of the last call. */
    boolean serves(Api<?, ?> api) {
        return connection != null && connection.serves(api);
    }

    <RequestT extends Message, ResponseT extends Message, T> CompletableFuture<T> call(
            Api<RequestT, ResponseT> api, RequestT request, Function<ResponseT, T> read) {
        return call(api, request, usualLimit(), read);
    }

    Duration usualLimit() {
        return nodes.patience().limit();
    }

    /**
     * One attempt. A transient failure, which {@code read} may throw too, has the coordinator looked up again.
     *
     * @param limit how long the coordinator may be silent
     */
    <RequestT extends Message, ResponseT extends Message, T> CompletableFuture<T> call(
            Api<RequestT, ResponseT> api, RequestT request, Duration limit, Function<ResponseT, T> read) {
        Patience patience = new Patience(
                Patience.LATE,
                limit,
                late -> find().thenAccept(current -> {
                    if (!current.equals(late.address())) {
                        late.close("another node coordinates the group by now");
                    }
                }));
        return (address != null ? CompletableFuture.completedFuture(address) : find())
                .thenCompose(found -> {
                    connection = nodes.connection(found, Nodes.Lane.GROUP);
                    return connection.call(api, request, patience);
                })
                .thenApply(read)
                .whenComplete((value, failure) -> {
                    if (failure != null && ClientErrors.isTransient(failure)) {
                        address = null;
                    }
                });
    }

    /** Frees the line of a request that the coordinator is holding. */
    void hangUp() {
        if (connection != null) {
            connection.abandon();
        }
    }

    CompletableFuture<Endpoint> find() {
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
}
