package io.tideline.broker.peer;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.text.UserText;
import java.util.concurrent.CompletableFuture;

/** Connects to another node's peer port, and sends it a {@link Hello}. */
public interface Dialer {
    /** The other node's answer. The caller must open or close the connection as soon as it gets this. */
    record Answer(Welcome welcome, MessageChannel connection) {}

    /** Completes on the control loop, and never before this has returned there. It fails if no answer comes in time. */
    CompletableFuture<Answer> dial(Endpoint endpoint, Hello hello);

    /** Whether a dial failed because nothing listens at the address, as against a network that gave no answer. */
    boolean wasRefused(Throwable failure);

    /** Dials, takes the {@link Welcome}, and closes the connection. */
    default CompletableFuture<Welcome> ask(Endpoint endpoint, Hello hello) {
        return dial(endpoint, hello).thenApply(answer -> {
            answer.connection().close();
            return answer.welcome();
        });
    }

    /** For a rejection that the operator should hear of: what is wrong at the other end. */
    static String explain(Welcome rejected) {
        return switch (rejected.getRejection()) {
            case REJECTION_NO_COMMON_VERSION ->
                "it runs Tideline %s, which is too far from this node's release"
                        .formatted(UserText.quote(
                                Releases.of(rejected.getProcess()).release().name()));
            case REJECTION_OTHER_CLUSTER -> "it belongs to cluster " + UserText.quote(rejected.getClusterId());
            case REJECTION_OTHER_NODE -> "another process answers there, as node " + rejected.getNodeId();
            case REJECTION_NOT_A_VOTER -> "it does not take itself for a voter";
            case REJECTION_OTHER_LINEAGE -> "it and this node are on different sides of a recovery of the quorum";
            default -> "it turns the connection down";
        };
    }
}
