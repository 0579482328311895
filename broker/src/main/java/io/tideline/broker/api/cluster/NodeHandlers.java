package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.controller.Elections;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.NodeState;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.DescribeNodesRequest;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.DescribeNodesResponse.DescribedNode;
import io.tideline.protocol.message.UnregisterBrokerRequest;
import io.tideline.protocol.message.UnregisterBrokerResponse;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Shows each node's load and duty, and turns UnregisterBroker into a decommissioning. */
final class NodeHandlers {
    private final Supplier<ClusterImage> images;
    private final ControlPlane control;
    private final ControllerSettings settings;

    NodeHandlers(Supplier<ClusterImage> images, ControlPlane control, ControllerSettings settings) {
        this.images = images;
        this.control = control;
        this.settings = settings;
    }

    /** Begins a decommissioning. To remove the node at once, as Kafka does, would leave its partitions a replica short. */
    void unregister(UnregisterBrokerRequest request, Exchange<UnregisterBrokerResponse> exchange) {
        AsyncResponses.respondWhen(
                control.forward(
                        AdminCalls.ALTER_NODE,
                        new AlterNodeRequest(request.brokerId(), NodeState.Duty.DECOMMISSIONING.name()),
                        AsyncResponses.DEFAULT_TIMEOUT),
                exchange,
                response -> new UnregisterBrokerResponse(0, response.errorCode(), response.errorMessage()));
    }

    void describe(DescribeNodesRequest request, Exchange<DescribeNodesResponse> exchange) {
        ClusterImage image = images.get();
        long moving = image.imbalanced().stream()
                .filter(id -> image.partition(id).orElseThrow().isMoving())
                .count();
        Map<Integer, Long> awaited = image.imbalanced().stream()
                .flatMap(id -> Elections.awaited(image, id).stream())
                .collect(Collectors.groupingBy(node -> node, Collectors.counting()));
        exchange.respond(new DescribeNodesResponse(
                ErrorCode.NONE.code(),
                settings.under(image).balanceReplicas(),
                (int) moving,
                (request.includeRetired() ? image.nodesAndRetired() : image.nodes())
                        .stream()
                                .map(node -> describe(node, image.load(node.id()), awaited.getOrDefault(node.id(), 0L)))
                                .toList()));
    }

    private static DescribedNode describe(NodeInfo node, NodeLoad load, long awaitedBy) {
        return new DescribedNode(
                node.id(),
                node.rack(),
                !node.fenced(),
                node.state().duty().name(),
                node.state().awaitsShare(),
                load.replicas().size(),
                load.leading(),
                load.preferred(),
                node.state().clockIsOff(),
                (int) awaitedBy);
    }
}
