package io.tideline.cli.node;

import io.tideline.cli.admin.Bootstrap;
import io.tideline.cli.admin.ClusterConnection;
import io.tideline.metadata.image.NodeState.Duty;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tideline node}. */
@Command(
        name = "node",
        description = "List, drain and retire the nodes of a running cluster.",
        subcommands = BalanceCommand.class,
        footerHeading = "%nExamples:%n",
        footer = {
            "  tideline node list --bootstrap 127.0.0.1:7000",
            "  tideline node maintenance 2",
            "  tideline node decommission 4",
            "  tideline node balance pause"
        })
public final class NodeCommand {
    private static final String ID = "The node's id.";

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Mixin
    private final Bootstrap bootstrap = new Bootstrap();

    @Command(name = "list", description = "Show what each node holds, and the moves under way.")
    void list(@Option(names = "--all", description = "Include the nodes that have been decommissioned.") boolean all) {
        try (ClusterConnection cluster = connect()) {
            NodeTable.lines(new NodeCalls(cluster).describe(all)).forEach(this::say);
        }
    }

    @Command(name = "maintenance", description = "Move leadership off a node. It keeps its replicas.")
    void maintenance(@Parameters(paramLabel = "N", description = ID) int nodeId) {
        assign(nodeId, Duty.MAINTENANCE);
        say("Node %s is in maintenance, and hands over each partition that another in-sync replica can lead."
                .formatted(nodeId));
    }

    @Command(name = "resume", description = "End a node's maintenance, or cancel its decommissioning.")
    void resume(@Parameters(paramLabel = "N", description = ID) int nodeId) {
        assign(nodeId, Duty.NORMAL);
        say("Node %s is in normal service.".formatted(nodeId));
    }

    @Command(name = "decommission", description = "Move every replica off a node, and then remove it for good.")
    void decommission(
            @Parameters(paramLabel = "N", description = ID) int nodeId,
            @Option(names = "--no-wait", description = "Return once it has begun.") boolean noWait)
            throws InterruptedException {
        try (ClusterConnection cluster = connect()) {
            // The node that leaves may be the only one that was named.
            cluster.discoverNodes();
            NodeCalls calls = new NodeCalls(cluster);
            calls.assign(nodeId, Duty.DECOMMISSIONING);
            say("Decommissioning node %1$s. This goes on without the command; 'tideline node resume %1$s' cancels it."
                    .formatted(nodeId));
            DrainWatch watch = new DrainWatch(nodeId, this::say);
            while (!noWait && !watch.isOver(calls.describe(true))) {
                Thread.sleep(DrainWatch.LOOK_MILLIS);
            }
        }
    }

    ClusterConnection connect() {
        return bootstrap.connect();
    }

    void say(String line) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(line);
        out.flush();
    }

    private void assign(int nodeId, Duty duty) {
        try (ClusterConnection cluster = connect()) {
            new NodeCalls(cluster).assign(nodeId, duty);
        }
    }
}
