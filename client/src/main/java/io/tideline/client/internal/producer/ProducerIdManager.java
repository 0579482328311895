package io.tideline.client.internal.producer;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.ProducerIdentity;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.InitProducerIdRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Gets and keeps the producer id under which an idempotent producer numbers its batches. Owned by the loop. */
final class ProducerIdManager {

    private static final InitProducerIdRequest REQUEST = InitProducerIdRequest.builder()
            .transactionalId(null)
            .transactionTimeoutMs(Integer.MAX_VALUE)
            .build();

    private final ClientLoop loop;
    private final ConnectionPool nodes;
    private final Runnable onChange;
    private @Nullable ProducerIdentity current;
    private @Nullable Throwable lastFailure;
    private @Nullable Endpoint lastAsked;
    private boolean asking;
    private int failures;

    ProducerIdManager(ClientLoop loop, ConnectionPool nodes, Runnable onChange) {
        this.loop = loop;
        this.nodes = nodes;
        this.onChange = onChange;
    }

    /** Null until there is one, and then one is asked for. */
    @Nullable
    ProducerIdentity current() {
        if (current == null && !asking) {
            ask();
        }
        return current;
    }

    /** For a transactional producer, which gets its ids from its coordinator. Returns whether this is another. */
    boolean adopt(ProducerIdentity granted) {
        boolean differs = !granted.equals(current);
        current = granted;
        return differs;
    }

    /** For an id whose epochs one partition has used up. */
    void retire(long id) {
        if (current != null && current.id() == id) {
            current = null;
        }
    }

    /** Why the last attempt to get one failed. */
    @Nullable
    Throwable lastFailure() {
        return lastFailure;
    }

    private void ask() {
        asking = true;
        nodes.ask(Apis.INIT_PRODUCER_ID, REQUEST, lastAsked)
                .thenAccept(answer -> {
                    lastAsked = answer.from().address();
                    if (answer.response().errorCode() == ErrorCode.CLUSTER_AUTHORIZATION_FAILED.code()) {
                        // The error's name misleads: the right to write to any one topic would do.
                        throw ClientErrors.refusal(
                                ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
                                "Cannot write: this user is not authorized, and needs an ACL on the topic.");
                    }
                    ClientErrors.check(answer.response().errorCode(), null, "get a producer id");
                    current = new ProducerIdentity(
                            answer.response().producerId(), answer.response().producerEpoch());
                })
                .whenComplete((done, failure) -> {
                    lastFailure = failure == null ? null : ClientErrors.causeOf(failure);
                    boolean denied = failure != null && ClientErrors.isDenial(failure);
                    loop.schedule(
                            () -> {
                                asking = false;
                                // The right may be granted before the next record comes.
                                lastFailure = denied ? null : lastFailure;
                                onChange.run();
                            },
                            failure == null ? Duration.ZERO : ClientLoop.pauseAfter(++failures, failure));
                    if (denied) {
                        onChange.run();
                    }
                });
    }
}
