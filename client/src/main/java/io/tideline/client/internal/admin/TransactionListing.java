package io.tideline.client.internal.admin;

import io.tideline.client.Acl;
import io.tideline.client.RefusedException;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeTransactionsRequest;
import io.tideline.protocol.message.DescribeTransactionsResponse;
import io.tideline.protocol.message.ListTransactionsRequest;
import io.tideline.protocol.message.ListTransactionsResponse;
import io.tideline.protocol.message.ListTransactionsResponse.TransactionState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lists transactional ids. Each method is one attempt, on the admin's loop. */
public final class TransactionListing {
    private static final String STATE_TOPIC = "__transaction_state";
    private static final String TASK = "hear from every transaction coordinator";

    private final AdminCalls calls;
    private final Supplier<CompletableFuture<List<Acl>>> acls;

    public TransactionListing(AdminCalls calls, Supplier<CompletableFuture<List<Acl>>> acls) {
        this.calls = calls;
        this.acls = acls;
    }

    /** By id. Nodes silently leave out the ids that this user may not see and those whose coordinator is down. */
    public CompletableFuture<List<TransactionState>> visible() {
        return calls.askAll(
                        Apis.LIST_TRANSACTIONS,
                        ListTransactionsRequest.builder().build())
                .thenApply(responses -> {
                    Map<String, TransactionState> byId = new TreeMap<>();
                    for (ListTransactionsResponse response : responses) {
                        ClientErrors.check(response.errorCode(), null, "list the transactions");
                        response.transactionStates().forEach(one -> byId.put(one.transactionalId(), one));
                    }
                    return List.copyOf(byId.values());
                });
    }

    /**
     * The same, but it fails unless nothing is left out. To show that, it asks about a made-up id for each partition of
     * the coordinators' topic. Only a loaded coordinator says that there is no such id, and only to a user who may
     * describe any. The same nodes have to say so before the listing and after it.
     */
    public CompletableFuture<List<TransactionState>> complete() {
        return requireNoDenial()
                .thenCompose(none -> calls.topics(List.of(STATE_TOPIC)))
                .thenApply(
                        cluster -> probes(cluster.topics().get(0).partitions().size()))
                .thenCompose(probes -> coordinatorsOf(probes)
                        .thenCompose(before -> visible()
                                .thenCompose(all -> coordinatorsOf(probes).thenApply(after -> {
                                    if (!after.equals(before)) {
                                        throw unavailable("a coordinator has just moved");
                                    }
                                    return all;
                                }))));
    }

    /** An id is placed by its hash code. */
    private static List<String> probes(int partitions) {
        Map<Integer, String> byPartition = new HashMap<>();
        for (int number = 0; byPartition.size() < partitions; number++) {
            String id = "tideline-probe-" + number;
            if (id.hashCode() != Integer.MIN_VALUE) {
                byPartition.putIfAbsent(Math.abs(id.hashCode() % partitions), id);
            }
        }
        return List.copyOf(byPartition.values());
    }

    private CompletableFuture<Map<String, Integer>> coordinatorsOf(List<String> probes) {
        Map<String, Integer> nodes = new HashMap<>();
        return calls.cluster()
                .thenCompose(cluster -> ClientLoop.all(cluster.response().brokers().stream()
                        .map(node -> calls.ask(
                                        node.nodeId(),
                                        Apis.DESCRIBE_TRANSACTIONS,
                                        new DescribeTransactionsRequest(probes))
                                .thenAccept(response -> response.transactionStates().stream()
                                        .filter(TransactionListing::isFromCoordinator)
                                        .forEach(one -> nodes.merge(one.transactionalId(), node.nodeId(), Math::max))))
                        .toList()))
                .thenApply(answered -> {
                    if (nodes.size() < probes.size()) {
                        throw unavailable("a partition of " + STATE_TOPIC + " has no coordinator that answers");
                    }
                    return nodes;
                });
    }

    private static boolean isFromCoordinator(DescribeTransactionsResponse.TransactionState answer) {
        ErrorCode error = ErrorCode.of(answer.errorCode());
        if (error == ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED) {
            throw hidden("this user needs an ACL to describe the transactional id '*'");
        }
        return error == ErrorCode.TRANSACTIONAL_ID_NOT_FOUND || error == ErrorCode.NONE;
    }

    /** A certificate's user is not known here, so any denial may be meant for it. */
    private CompletableFuture<Void> requireNoDenial() {
        return acls.get()
                .exceptionallyCompose(failure -> ClientErrors.causeOf(failure) instanceof RefusedException refusal
                                && ClientErrors.codeOf(refusal) == ErrorCode.SECURITY_DISABLED
                        ? CompletableFuture.completedFuture(List.of())
                        : CompletableFuture.failedFuture(failure))
                .thenAccept(all -> all.stream()
                        .filter(acl -> !acl.allows() && acl.resource().kind() == Acl.Kind.TRANSACTIONAL_ID)
                        .filter(acl ->
                                acl.operation() == Acl.Operation.DESCRIBE || acl.operation() == Acl.Operation.ALL)
                        .filter(acl -> calls.user()
                                .map(user -> List.of("User:" + user, "User:*").contains(acl.principal()))
                                .orElse(true))
                        .findAny()
                        .ifPresent(acl -> {
                            throw hidden("an ACL that denies %s may hide '%s' from this user"
                                    .formatted(acl.principal(), acl.resource().name()));
                        }));
    }

    private static RefusedException unavailable(String reason) {
        return ClientErrors.refusal(ErrorCode.COORDINATOR_NOT_AVAILABLE, "Cannot %s: %s.".formatted(TASK, reason));
    }

    private static RefusedException hidden(String reason) {
        return ClientErrors.refusal(
                ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED, "Cannot %s: %s.".formatted(TASK, reason));
    }
}
