package io.tideline.broker.listener;

import io.tideline.protocol.wire.Message;

/** Serves one API. It is called on each connection's event loop, so it must not block, and may run on several at once. */
@FunctionalInterface
public interface ApiHandler<RequestT extends Message, ResponseT extends Message> {
    /**
     * Starts handling a request. The handler must answer the exchange, now or later.
     *
     * <p>Throwing counts as {@link Exchange#fail}, which frees the request's record buffers. A handler that has passed
     * them to another thread must therefore not throw afterwards.
     */
    void handle(RequestT request, Exchange<ResponseT> exchange);
}
