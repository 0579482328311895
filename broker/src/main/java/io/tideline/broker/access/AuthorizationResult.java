package io.tideline.broker.access;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** What a {@link Guard} has decided. */
public sealed interface AuthorizationResult<RequestT, ResponseT> {
    /** The request is refused with this response, and never reaches the handler. */
    record Barred<RequestT, ResponseT>(ResponseT response) implements AuthorizationResult<RequestT, ResponseT> {}

    record Open<RequestT, ResponseT>(RequestT request) implements AuthorizationResult<RequestT, ResponseT> {}

    /** The handler gets this request, and its response is amended on the way to the caller. */
    record Amended<RequestT, ResponseT>(RequestT request, UnaryOperator<ResponseT> amend)
            implements AuthorizationResult<RequestT, ResponseT> {}

    static <RequestT, ResponseT> AuthorizationResult<RequestT, ResponseT> onlyIf(
            boolean granted, RequestT request, Supplier<ResponseT> refusal) {
        return granted ? new Open<>(request) : new Barred<>(refusal.get());
    }
}
