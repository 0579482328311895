package io.tideline.broker.api;

import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterConfigsResponse;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;

/** Passes changes of settings to the controller, and answers once every live node has applied them. */
final class AlterConfigsHandlers {
    private final ControlPlane control;

    AlterConfigsHandlers(ControlPlane control) {
        this.control = control;
    }

    void replace(AlterConfigsRequest request, Exchange<AlterConfigsResponse> exchange) {
        Replies.respond(
                control.forward(
                        Apis.ALTER_CONFIGS,
                        request,
                        request.resources().size(),
                        why -> AlterConfigsResponse.builder()
                                .responses(request.resources().stream()
                                        .map(resource -> new AlterConfigsResponse.AlterConfigsResourceResponse(
                                                why.error().code(),
                                                why.message(),
                                                resource.resourceType(),
                                                resource.resourceName()))
                                        .toList())
                                .build(),
                        Replies.DEFAULT_TIMEOUT),
                exchange);
    }

    void edit(IncrementalAlterConfigsRequest request, Exchange<IncrementalAlterConfigsResponse> exchange) {
        Replies.respond(
                control.forward(
                        Apis.INCREMENTAL_ALTER_CONFIGS,
                        request,
                        request.resources().size(),
                        why -> IncrementalAlterConfigsResponse.builder()
                                .responses(request.resources().stream()
                                        .map(resource ->
                                                new IncrementalAlterConfigsResponse.AlterConfigsResourceResponse(
                                                        why.error().code(),
                                                        why.message(),
                                                        resource.resourceType(),
                                                        resource.resourceName()))
                                        .toList())
                                .build(),
                        Replies.DEFAULT_TIMEOUT),
                exchange);
    }
}
