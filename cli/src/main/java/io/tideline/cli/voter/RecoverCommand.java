package io.tideline.cli.voter;

import io.tideline.broker.bootstrap.QuorumRecovery;
import io.tideline.broker.config.NodeConfig;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.quorum.StoredLog;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tideline voter recover}. */
@Command(
        name = "recover",
        description = "Make a stopped voter the only one, where most voters are lost for good.",
        footer = {
            "  tideline voter recover node.properties",
            "  tideline voter recover node.properties " + RecoverCommand.CONFIRM
        })
final class RecoverCommand implements Runnable {
    static final String CONFIRM = "--accept-loss";

    private static final String LOSSES = """
            What may be lost:
            - Every decision that the other voters made without this one. Topics that were created or grown are
              forgotten, deleted ones come back, and settings and moves are undone. A node keeps the log of a partition
              that it is no longer known to hold, says so, and does not serve it.
            - Records that only lost nodes hold. Each partition goes to the replica with the greatest log, among those
              that are up within 10 s of the first, even if that one was out of sync.
            """;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "The surviving voter's properties file.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private Path file;

    @Option(names = CONFIRM, description = "Go ahead. Without this, the command only says what it would do.")
    private boolean confirmed;

    @Option(
            names = "--again",
            description =
                    "Also if the node is the only voter already: it is on a backup, or another voter was recovered too.")
    private boolean again;

    @Override
    public void run() {
        NodeConfig config = NodeConfig.load(file, System.getenv());
        int nodeId = config.nodeId();
        PrintWriter out = spec.commandLine().getOut();
        try (QuorumRecovery recovery = QuorumRecovery.open(config.dataFolder(), nodeId)) {
            if (!again && recovery.voters().equals(Set.of(nodeId))) {
                throw new CommandFailure(
                        Exit.REFUSED,
                        "Node %s is the only voter already: start it. If other nodes refuse to join it, use --again."
                                .formatted(nodeId));
            }
            describe(recovery, nodeId, out);
            out.flush();
            if (!confirmed) {
                throw new CommandFailure(
                        Exit.NOT_CONFIRMED,
                        "Nothing has been changed. Stop every node, and run this with %s on one voter only: the one whose log ends last, by term and then index."
                                .formatted(CONFIRM));
            }
            Path kept = recovery.perform();
            out.printf("Node %s is now the only voter. Its old files are in %s.%n", nodeId, kept);
            out.println("Start it together with every other surviving node, and then use 'tideline voter add'.");
            out.flush();
        }
    }

    private static void describe(QuorumRecovery recovery, int nodeId, PrintWriter out) {
        StoredLog log = recovery.log();
        ClusterImage image = log.image();
        out.printf("Cluster %s, as node %s knows it:%n", image.clusterId(), nodeId);
        out.printf("  Log ends at:  term %s, index %s%n", log.term(), log.index());
        out.printf("  Voters:       %s%n", recovery.voters());
        out.printf(
                "  Nodes:        %s%n", image.nodes().stream().map(NodeInfo::id).toList());
        out.printf("  Topics:       %s%n", image.topics().size());
        long inSync = image.load(nodeId).replicas().stream()
                .map(id -> image.partition(id).orElseThrow())
                .filter(partition -> partition.isr().contains(nodeId)
                        && !partition.flags().lost().contains(nodeId))
                .count();
        out.printf("  Partitions:   %s, of which this node had %s in sync%n%n", image.partitionCount(), inSync);
        if (recovery.isKnownToLackDecisions()) {
            out.printf("This node has itself acted on later decisions than its log holds.%n%n");
        }
        LOSSES.lines().forEach(out::println);
        out.println();
    }
}
