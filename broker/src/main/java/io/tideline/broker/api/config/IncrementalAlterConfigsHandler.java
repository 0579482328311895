package io.tideline.broker.api.config;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse.AlterConfigsResourceResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Passes changes of settings to the controller, and answers once every live node has applied them. Log levels change here. */
final class IncrementalAlterConfigsHandler
        implements ApiHandler<IncrementalAlterConfigsRequest, IncrementalAlterConfigsResponse> {
    private final ControlPlane control;
    private final BrokerLoggers loggers;

    IncrementalAlterConfigsHandler(ControlPlane control, BrokerLoggers loggers) {
        this.loggers = loggers;
        this.control = control;
    }

    @Override
    public void handle(IncrementalAlterConfigsRequest request, Exchange<IncrementalAlterConfigsResponse> exchange) {
        List<AlterConfigsResource> forController = new ArrayList<>();
        List<AlterConfigsResourceResponse> here = new ArrayList<>();
        for (AlterConfigsResource resource : request.resources()) {
            if (resource.resourceType() == ConfigResources.BROKER_LOGGER) {
                here.add(answer(resource, loggers.alter(resource, request.validateOnly(), exchange.caller())));
            } else {
                forController.add(resource);
            }
        }
        if (forController.isEmpty()) {
            // So levels can be raised while there is no controller, which is when they are wanted.
            exchange.respond(new IncrementalAlterConfigsResponse(0, here));
            return;
        }
        AsyncResponses.respondWhen(
                control.forward(
                        AdminCalls.INCREMENTAL_ALTER_CONFIGS,
                        new IncrementalAlterConfigsRequest(forController, request.validateOnly()),
                        AsyncResponses.DEFAULT_TIMEOUT),
                exchange,
                there -> new IncrementalAlterConfigsResponse(
                        0,
                        Stream.concat(there.responses().stream(), here.stream()).toList()));
    }

    private static AlterConfigsResourceResponse answer(AlterConfigsResource resource, Optional<Refusal> refusal) {
        return new AlterConfigsResourceResponse(
                refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                refusal.map(Refusal::message).orElse(null),
                resource.resourceType(),
                resource.resourceName());
    }
}
