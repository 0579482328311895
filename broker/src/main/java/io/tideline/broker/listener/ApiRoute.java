package io.tideline.broker.listener;

import io.micrometer.core.instrument.Timer;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.util.function.IntConsumer;

/** A served API with its handler and meters, so that nothing else is looked up per request. */
record ApiRoute<RequestT extends Message, ResponseT extends Message>(
        Api<RequestT, ResponseT> api, ApiHandler<RequestT, ResponseT> handler, Timer latency, IntConsumer errors) {

    /** A route to another handler that keeps this one's meters. */
    <T extends Message, R extends Message> ApiRoute<T, R> divertedTo(Api<T, R> other, ApiHandler<T, R> otherHandler) {
        return new ApiRoute<>(other, otherHandler, latency, errors);
    }
}
