package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeUpgradeRequest;
import io.tideline.protocol.message.DescribeUpgradeResponse;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Rolling upgrades. Apache Kafka refuses these with {@code UNSUPPORTED_VERSION}. */
public final class UpgradeAdmin {
    /**
     * How far an upgrade has got.
     *
     * @param clusterVersion the one that is finalized
     * @param newestVersion the newest that a live node supports. An upgrade is under way while it is the greater.
     * @param held whether automatic finalization has been stopped
     * @param obstacle names the nodes that keep the upgrade from being finalized, as in "node 3 is down"
     * @param finalizesIn empty unless the upgrade is going to be finalized automatically
     * @param waitingFeatures what the cluster will do once it is finalized
     * @param nodes in order of id
     */
    public record Status(
            int clusterVersion,
            int newestVersion,
            boolean held,
            Optional<String> obstacle,
            Optional<Duration> finalizesIn,
            List<String> waitingFeatures,
            List<NodeRelease> nodes) {}

    /**
     * What one node runs.
     *
     * @param id the node's
     * @param live whether it is up
     * @param release the one that it runs or last ran, if that is known
     */
    public record NodeRelease(int id, boolean live, Optional<String> release) {}

    /** The one release that does not serve these calls. */
    private static final String FIRST_RELEASE = ClusterVersion.V1.firstRelease();

    private record Answer(int nodeId, DescribeUpgradeResponse response) {}

    private final AdminCalls calls;
    private final NodeAdmin nodes;

    UpgradeAdmin(AdminCalls calls, NodeAdmin nodes) {
        this.calls = calls;
        this.nodes = nodes;
    }

    /** Each node's release, and what waits for what. */
    public CompletableFuture<Status> describe() {
        return calls.run("describe the upgrade", this::askNewestNode)
                .thenCompose(newest -> newest.map(
                                answer -> CompletableFuture.completedFuture(statusOf(answer.response())))
                        .orElseGet(() -> nodes.describeBalance().thenApply(UpgradeAdmin::statusOfFirstRelease)));
    }

    /** Raises the cluster version now, which cannot be undone. Refused unless every node is up and runs the new release. */
    public CompletableFuture<Void> finalizeNow() {
        return alter("FINALIZE", "finalize the upgrade");
    }

    /** Stops this upgrade and later ones from being finalized automatically. Refused by a controller that runs 0.1.0. */
    public CompletableFuture<Void> hold() {
        return alter("HOLD", "hold the upgrade");
    }

    /** Ends a hold. */
    public CompletableFuture<Void> resume() {
        return alter("RESUME", "resume the upgrade");
    }

    /** Each action is safe to repeat. */
    private CompletableFuture<Void> alter(String action, String task) {
        return calls.run(
                task,
                () -> askNewestNode()
                        .thenApply(newest -> newest.orElseThrow(() -> ClientErrors.refusal(
                                ErrorCode.UNSUPPORTED_VERSION,
                                "Cannot %s: no node that is up runs a later Tideline than %s."
                                        .formatted(task, FIRST_RELEASE))))
                        .thenCompose(newest ->
                                calls.ask(newest.nodeId(), Apis.ALTER_UPGRADE, new AlterUpgradeRequest(action)))
                        .thenAccept(response ->
                                AdminCalls.checkChange(response.errorCode(), response.errorMessage(), task)));
    }

    /** A node of the older release knows nothing of the newer one's cluster version. */
    private CompletableFuture<Optional<Answer>> askNewestNode() {
        return calls.cluster()
                .thenCompose(cluster -> ClientLoop.all(cluster.response().brokers().stream()
                        .map(node -> ask(node.nodeId()))
                        .toList()))
                .thenApply(answers -> answers.stream()
                        .flatMap(Optional::stream)
                        .max(Comparator.comparingInt(
                                        (Answer answer) -> answer.response().newestVersion())
                                .thenComparingInt(answer -> answer.response().clusterVersion())));
    }

    private CompletableFuture<Optional<Answer>> ask(int nodeId) {
        return calls.ask(nodeId, Apis.DESCRIBE_UPGRADE, new DescribeUpgradeRequest())
                .thenApply(response -> {
                    ClientErrors.check(response.errorCode(), null, "describe the upgrade");
                    return Optional.of(new Answer(nodeId, response));
                })
                .exceptionallyCompose(failure -> ClientErrors.causeOf(failure) instanceof RefusedException refused
                                && ClientErrors.codeOf(refused) == ErrorCode.UNSUPPORTED_VERSION
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : CompletableFuture.failedFuture(failure));
    }

    private static Status statusOf(DescribeUpgradeResponse response) {
        return new Status(
                response.clusterVersion(),
                response.newestVersion(),
                response.held(),
                Optional.ofNullable(response.obstacle()),
                Optional.of(Duration.ofMillis(response.finalizesInMs())).filter(left -> !left.isNegative()),
                response.waitingFeatures(),
                response.nodes().stream()
                        .map(node -> new NodeRelease(node.nodeId(), node.live(), Optional.ofNullable(node.release())))
                        .toList());
    }

    private static Status statusOfFirstRelease(NodeAdmin.Balance balance) {
        int version = ClusterVersion.V1.level();
        return new Status(
                version,
                version,
                false,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                balance.nodes().stream()
                        .filter(node -> node.duty() != NodeAdmin.Duty.RETIRED)
                        .map(node -> new NodeRelease(
                                node.id(),
                                node.live(),
                                Optional.of(FIRST_RELEASE).filter(any -> node.live())))
                        .toList());
    }
}
