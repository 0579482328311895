package io.tideline.broker.access;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What a {@link Guard} has decided. */
public sealed interface AuthorizationResult<RequestT, ResponseT> {
    /** The handler never hears of the request. */
    record Barred<RequestT, ResponseT>(ResponseT response) implements AuthorizationResult<RequestT, ResponseT> {}

    record Open<RequestT, ResponseT>(RequestT request) implements AuthorizationResult<RequestT, ResponseT> {}

    /** The handler gets this request, and the caller the amended answer. */
    record Amended<RequestT, ResponseT>(RequestT request, UnaryOperator<ResponseT> amend)
            implements AuthorizationResult<RequestT, ResponseT> {}

    static <RequestT, ResponseT> AuthorizationResult<RequestT, ResponseT> onlyIf(
            boolean granted, RequestT request, Supplier<ResponseT> refusal) {
        return granted ? new Open<>(request) : new Barred<>(refusal.get());
    }
}
