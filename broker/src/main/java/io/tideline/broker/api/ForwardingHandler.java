package io.tideline.broker.api;

import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCall;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.wire.Message;

/** Serves an API by forwarding each request to the controller as it is. */
public final class ForwardingHandler<RequestT extends Message, ResponseT extends Message>
        implements ApiHandler<RequestT, ResponseT> {
    private final ControlPlane control;
    private final AdminCall<RequestT, ResponseT> call;

    public ForwardingHandler(ControlPlane control, AdminCall<RequestT, ResponseT> call) {
        this.control = control;
        this.call = call;
    }

    @Override
    public void handle(RequestT request, Exchange<ResponseT> exchange) {
        AsyncResponses.respond(control.forward(call, request, AsyncResponses.DEFAULT_TIMEOUT), exchange);
    }
}
