package io.tideline.cli.partition;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline partition}. */
@Command(
        name = "partition",
        description = "Move a partition's replicas.",
        footer = "  tideline partition move orders 0 --to 2,3,4")
public final class PartitionCommand {
    private static final String TOPIC = "The topic's name.";
    private static final String NUMBER = "The partition's number.";
    private static final Duration SPREAD = Duration.ofSeconds(1);

    private final Shell shell;

    public PartitionCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "move",
            description =
                    "Move a partition to other nodes, or change its number of replicas. Balancing then leaves it alone.",
            footer = {
                "  tideline partition move orders 0 --to 2,3,4",
                "  tideline partition move orders 0 --to 2,3 --yes --no-wait"
            })
    void move(
            @Parameters(paramLabel = "TOPIC", description = TOPIC) String topic,
            @Parameters(paramLabel = "PARTITION", description = NUMBER) int number,
            @Option(
                            names = "--to",
                            required = true,
                            split = "\\s*,\\s*",
                            splitSynopsisLabel = ",",
                            paramLabel = "N",
                            description = "The nodes that are to hold it, the preferred leader first.")
                    List<Integer> replicas,
            @Option(names = "--no-wait", description = "Return once it has begun.") boolean noWait,
            @Mixin Confirmation confirmation) {
        TopicPartition partition = new TopicPartition(topic, number);
        int before = placementOf(partition).map(List::size).orElse(0)
                - moveOf(partition).map(move -> move.adding().size()).orElse(0);
        if (replicas.size() < before) {
            confirmation.require(shell, "Keep %s of the %s copies of %s".formatted(replicas.size(), before, partition));
        }
        shell.admin().partitions().move(partition, replicas).join();
        shell.say("Moving %s to %s. This goes on without the command; 'tideline partition cancel %s %s' cancels it."
                .formatted(partition, replicas, topic, number));
        if (noWait) {
            return;
        }
        shell.until(() -> {
            Optional<PartitionAdmin.Move> move = moveOf(partition);
            move.map(this::progressOf).ifPresent(shell::progress);
            return move.isEmpty();
        });
        // The node that describes the partition may learn of the move's end a moment after the controller.
        long deadline = System.nanoTime() + SPREAD.toNanos();
        shell.until(() -> placementOf(partition).equals(Optional.of(replicas)) || System.nanoTime() - deadline >= 0);
        if (!placementOf(partition).equals(Optional.of(replicas))) {
            throw new CommandFailure(
                    Exit.REFUSED, "The move of %s has been cancelled, or replaced by another.".formatted(partition));
        }
        shell.say("Moved %s to %s.".formatted(partition, replicas));
    }

    @Command(
            name = "cancel",
            description = "Return a partition that is moving to the replicas that it had.",
            footer = "  tideline partition cancel orders 0")
    void cancel(
            @Parameters(paramLabel = "TOPIC", description = TOPIC) String topic,
            @Parameters(paramLabel = "PARTITION", description = NUMBER) int number) {
        TopicPartition partition = new TopicPartition(topic, number);
        shell.admin().partitions().cancelMove(partition).join();
        shell.say("Cancelled the move of %s.".formatted(partition));
    }

    @Command(name = "moves", description = "List the moves under way.", footer = "  tideline partition moves")
    void moves() {
        shell.show(
                Report.of(new ReportTable<>(shell.admin().partitions().moves().join())
                        .column("topic", move -> move.topicPartition().topic())
                        .column("partition", move -> move.topicPartition().partition())
                        .column("replicas", PartitionAdmin.Move::replicas)
                        .column("adding", PartitionAdmin.Move::adding)
                        .column("removing", PartitionAdmin.Move::removing)));
    }

    private Optional<PartitionAdmin.Move> moveOf(TopicPartition partition) {
        return shell.admin().partitions().moves().join().stream()
                .filter(move -> move.topicPartition().equals(partition))
                .findAny();
    }

    private Optional<List<Integer>> placementOf(TopicPartition partition) {
        return shell.admin().topics().describe(partition.topic()).join().partitions().stream()
                .skip(partition.partition())
                .findFirst()
                .map(TopicAdmin.Partition::replicas);
    }

    /** In steps of five per cent, so that a long move does not fill a log. */
    private String progressOf(PartitionAdmin.Move move) {
        Map<Integer, Long> sizes =
                shell.admin().partitions().replicaSizes(move.topicPartition()).join();
        long whole = sizes.values().stream().mapToLong(Long::longValue).max().orElse(0);
        return move.adding().isEmpty()
                ? "Waiting for the replicas that stay."
                : move.adding().stream()
                        .map(node -> {
                            Long copied = sizes.get(node);
                            return copied == null
                                    ? "Node %s is down, or has not begun.".formatted(node)
                                    : "Node %s has copied %s%%."
                                            .formatted(node, whole == 0 ? 100 : copied * 20 / whole * 5);
                        })
                        .collect(Collectors.joining(" "));
    }
}
