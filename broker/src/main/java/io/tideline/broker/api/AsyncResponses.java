package io.tideline.broker.api;

import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Helps handlers respond once a future completes, such as a call to the controller. */
public final class AsyncResponses {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    public static final Refusal OVER_MUTATION_QUOTA = new Refusal(
            ErrorCode.THROTTLING_QUOTA_EXCEEDED,
            "The client creates and deletes partitions faster than its 'controller_mutation_rate' allows. Try again later.");

    private AsyncResponses() {}

    /** To Kafka a timeout of zero means "do not wait", but a change is never reported here before it has been made. */
    public static Duration timeout(int requestedMillis) {
        return requestedMillis > 0 ? Duration.ofMillis(requestedMillis) : DEFAULT_TIMEOUT;
    }

    public static <R extends Message> void respond(CompletableFuture<R> response, Exchange<R> exchange) {
        respondWhen(response, exchange, Function.identity());
    }

    /** Builds the response on the connection's loop, so that the controller's thread does no work for clients. */
    public static <T, R extends Message> void respondWhen(
            CompletableFuture<T> result, Exchange<R> exchange, Function<T, R> toResponse) {
        result.thenApplyAsync(toResponse, exchange.eventLoop()).whenComplete((response, failure) -> {
            if (failure == null) {
                exchange.respond(response);
            } else {
                exchange.fail(failure);
            }
        });
    }
}
