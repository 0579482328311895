package io.tideline.cli.node;

import io.tideline.cli.report.Report;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Shell;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline node}. */
@Command(
        name = "node",
        description = "List, drain and retire the nodes of a running cluster.",
        footer = {"  tideline node maintenance 2", "  tideline node decommission 4"})
public final class NodeCommand {
    private static final String ID = "The node's id.";

    private final Shell shell;

    public NodeCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(name = "list", description = "Show what each node holds.", footer = "  tideline node list --all")
    void list(@Option(names = "--all", description = "Include the nodes that have been decommissioned.") boolean all) {
        shell.show(Report.of(new ClusterOverview(shell.admin()).nodes(all)));
    }

    @Command(
            name = "maintenance",
            description = "Move leadership off a node. It keeps its replicas.",
            footer = "  tideline node maintenance 2")
    void maintenance(@Parameters(paramLabel = "N", description = ID) int nodeId) {
        shell.admin().nodes().beginMaintenance(nodeId).join();
        shell.say("Node %s is in maintenance, and hands over each partition that another in-sync replica can lead."
                .formatted(nodeId));
    }

    @Command(
            name = "resume",
            description = "End a node's maintenance, or cancel its decommissioning.",
            footer = "  tideline node resume 2")
    void resume(@Parameters(paramLabel = "N", description = ID) int nodeId) {
        shell.admin().nodes().resume(nodeId).join();
        shell.say("Node %s is in normal service.".formatted(nodeId));
    }

    @Command(
            name = "decommission",
            description = "Move every replica off a node, and then remove it for good.",
            footer = {"  tideline node decommission 4", "  tideline node decommission 4 --yes --no-wait"})
    void decommission(
            @Parameters(paramLabel = "N", description = ID) int nodeId,
            @Option(names = "--no-wait", description = "Return once it has begun.") boolean noWait,
            @Mixin Confirmation confirmation) {
        confirmation.require(shell, "Move every replica off node %s and remove it for good".formatted(nodeId));
        shell.admin().nodes().decommission(nodeId).join();
        shell.say("Decommissioning node %1$s. This goes on without the command; 'tideline node resume %1$s' cancels it."
                .formatted(nodeId));
        if (!noWait) {
            shell.until(() -> {
                Optional<String> progress = DrainWatch.progressOf(
                        nodeId, shell.admin().nodes().describeBalance().join());
                progress.ifPresent(shell::progress);
                return progress.isEmpty();
            });
            shell.say("Node %s is decommissioned. Its process exits by itself, and its data folder can be deleted."
                    .formatted(nodeId));
        }
    }
}
