package io.tideline.broker.listener;

import io.micrometer.core.instrument.Timer;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;

/** A served API with all that its requests need, so that nothing else is looked up per request. */
record Route<RequestT extends Message, ResponseT extends Message>(
        Api<RequestT, ResponseT> api, ApiHandler<RequestT, ResponseT> handler, Timer latency) {}
