package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.upgrade.UpgradeAction;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.AlterUpgradeResponse;
import io.tideline.protocol.message.DescribeUpgradeRequest;
import io.tideline.protocol.message.DescribeUpgradeResponse;
import io.tideline.protocol.message.DescribeUpgradeResponse.NodeRelease;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.function.Supplier;

/** Shows how far an upgrade has got, and passes an operator's decisions about it to the controller. */
final class UpgradeHandlers {
    private final Supplier<ClusterImage> images;
    private final ControlPlane control;
    private final Duration finalizeDelay;

    UpgradeHandlers(Supplier<ClusterImage> images, ControlPlane control, Duration finalizeDelay) {
        this.images = images;
        this.control = control;
        this.finalizeDelay = finalizeDelay;
    }

    static DescribeUpgradeResponse undescribed(DescribeUpgradeRequest request, Refusal why) {
        return DescribeUpgradeResponse.builder().errorCode(why.error().code()).build();
    }

    void describe(DescribeUpgradeRequest request, Exchange<DescribeUpgradeResponse> exchange) {
        UpgradeStatus status = control.upgradeStatus(images.get());
        exchange.respond(new DescribeUpgradeResponse(
                ErrorCode.NONE.code(),
                status.version().level(),
                ClusterVersion.NEWEST.level(),
                status.held(),
                status.obstacle().orElse(null),
                status.untilFinalized(finalizeDelay).map(Duration::toMillis).orElse(-1L),
                status.waitingFeatures().stream().map(Feature::description).toList(),
                status.nodes().stream()
                        .map(node -> new NodeRelease(
                                node.id(), node.live(), node.releaseName().orElse(null)))
                        .toList()));
    }

    void alter(AlterUpgradeRequest request, Exchange<AlterUpgradeResponse> exchange) {
        UpgradeStatus status = control.upgradeStatus(images.get());
        if (request.action().equals(UpgradeAction.FINALIZE.name()) && status.hasOldNodes() && status.isPending()) {
            // The controller may be one of them, and then cannot name the others.
            exchange.respond(AdminCalls.ALTER_UPGRADE.refuse(
                    request, status.refusalToFinalize().orElseThrow()));
            return;
        }
        AsyncResponses.respond(
                control.forward(AdminCalls.ALTER_UPGRADE, request, AsyncResponses.DEFAULT_TIMEOUT), exchange);
    }
}
