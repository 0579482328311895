package io.tideline.cli.status;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Shell;
import io.tideline.client.UpgradeAdmin;
import java.time.Duration;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code tideline cluster upgrade}. */
@Command(
        name = "upgrade",
        description = "Show each node's release and what waits for the upgrade, or decide when it is finalized.",
        footer = {
            "  tideline cluster upgrade",
            "  tideline cluster upgrade --hold",
            "  tideline cluster upgrade --finalize"
        })
final class UpgradeCommand implements Runnable {
    @ParentCommand
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private ClusterCommand cluster;

    @Option(
            names = "--finalize",
            description = "Raise the cluster version now. No node can then go back to the earlier release.")
    private boolean finalizes;

    @Option(names = "--hold", description = "Stop upgrades from being finalized automatically.")
    private boolean holds;

    @Option(names = "--resume", description = "Let them be finalized automatically again.")
    private boolean resumes;

    @Override
    public void run() {
        CommandFailure.requireUsage(
                Stream.of(finalizes, holds, resumes).filter(given -> given).count() <= 1,
                "Give only one of --finalize, --hold and --resume.");
        Shell shell = cluster.shell();
        UpgradeAdmin admin = shell.admin().upgrades();
        if (finalizes) {
            admin.finalizeNow().join();
        } else if (holds) {
            admin.hold().join();
        } else if (resumes) {
            admin.resume().join();
        }
        UpgradeAdmin.Status status = admin.describe().join();
        Report report = new Report()
                .with("clusterVersion", status.clusterVersion())
                .with("newestVersion", status.newestVersion())
                .with("held", status.held())
                .with("status", summaryOf(status));
        if (shell.wantsJson()) {
            report.with(
                    "finalizesInSeconds",
                    status.finalizesIn().map(Duration::toSeconds).orElse(null));
        }
        shell.show(report.with(
                        "nodes",
                        new ReportTable<>(status.nodes())
                                .column("node", UpgradeAdmin.NodeRelease::id)
                                .column("state", node -> node.live() ? "up" : "down")
                                .column("release", node -> node.release().orElse(null)))
                .with(
                        "waitingFeatures",
                        shell.wantsJson()
                                ? status.waitingFeatures()
                                : new ReportTable<>(status.waitingFeatures())
                                        .column("waitsForTheUpgrade", feature -> feature)));
    }

    private static String summaryOf(UpgradeAdmin.Status status) {
        if (status.clusterVersion() >= status.newestVersion()) {
            return "No upgrade is waiting to be finalized.";
        }
        if (status.obstacle().isPresent()) {
            return "The upgrade is under way: %s.".formatted(status.obstacle().get());
        }
        return status.finalizesIn()
                .map(left -> "Every node runs the new release. The upgrade is finalized in %d min."
                        .formatted(left.plusSeconds(59).toMinutes()))
                .orElse("Every node runs the new release. The upgrade is held until --finalize or --resume.");
    }
}
