package io.tideline.broker.api.cluster;

import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeClusterRequest;
import io.tideline.protocol.message.DescribeClusterResponse;
import io.tideline.protocol.message.DescribeClusterResponse.DescribeClusterBroker;
import java.util.function.Supplier;

/** Lists the nodes, with the fenced ones if they are asked for. */
final class DescribeClusterHandler implements ApiHandler<DescribeClusterRequest, DescribeClusterResponse> {
    private static final byte BROKER_ENDPOINTS = 1;
    private static final byte CONTROLLER_ENDPOINTS = 2;

    private final Supplier<ClusterImage> images;
    private final ClusterDescription cluster;

    DescribeClusterHandler(Supplier<ClusterImage> images, ClusterDescription cluster) {
        this.images = images;
        this.cluster = cluster;
    }

    @Override
    public void handle(DescribeClusterRequest request, Exchange<DescribeClusterResponse> exchange) {
        if (request.endpointType() != BROKER_ENDPOINTS) {
            ErrorCode error = request.endpointType() == CONTROLLER_ENDPOINTS
                    ? ErrorCode.MISMATCHED_ENDPOINT_TYPE
                    : ErrorCode.UNSUPPORTED_ENDPOINT_TYPE;
            exchange.respond(DescribeClusterResponse.builder()
                    .errorCode(error.code())
                    .errorMessage(
                            "Tideline has broker endpoints only, and each takes admin calls: use bootstrap.servers.")
                    .build());
            return;
        }
        ClusterImage image = images.get();
        exchange.respond(DescribeClusterResponse.builder()
                .clusterId(image.clusterId())
                .controllerId(cluster.controllerId(image))
                .brokers(image.nodes().stream()
                        .filter(node -> !node.fenced() || request.includeFencedBrokers())
                        .flatMap(node -> node.endpointOn(exchange.caller().listener()).stream()
                                .map(at -> new DescribeClusterBroker(
                                        node.id(),
                                        at.host(),
                                        at.port(),
                                        ClusterDescription.rackOf(node),
                                        node.fenced())))
                        .toList())
                .clusterAuthorizedOperations(
                        ClusterDescription.clusterOperations(request.includeClusterAuthorizedOperations()))
                .build());
    }
}
