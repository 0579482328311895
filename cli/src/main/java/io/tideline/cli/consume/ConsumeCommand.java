package io.tideline.cli.consume;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Separator;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Isolation;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.TopicPartition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline consume}. */
@Command(
        name = "consume",
        description = {
            "Print a topic's records, one a line, byte for byte.",
            "A group goes on from its offsets, or else from the beginning, and commits only what has been printed. With no group, only new records are printed, unless an option says where to start or to end."
        },
        footer = {
            "  tideline consume greetings --from-beginning",
            "  tideline consume orders --since 10m --until-end --format json",
            "  tideline consume orders --group billing --max-messages 100"
        })
public final class ConsumeCommand implements Runnable {
    static final class Start {
        @Option(names = "--from-beginning", description = "Start at the oldest record.")
        boolean beginning;

        @Option(names = "--offset", paramLabel = "N", description = "Start at this offset, in each partition.")
        @Nullable
        Long offset;

        @Option(
                names = "--since",
                paramLabel = "TIME",
                description = "Start at an age such as 10m, or a time such as 2030-01-31T09:00Z.")
        @Nullable
        Instant since;
    }

    /** How long a command that is stuck, say on a reader that has stalled, may outlast Ctrl-C. */
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    private final Shell shell;

    @Parameters(paramLabel = "TOPIC", description = "What to read.")
    private String topic = "";

    @Option(
            names = "--group",
            paramLabel = "G",
            description = "Share the topic with this group. Its offsets come before any start given here.")
    private @Nullable String group;

    @Option(names = "--partition", paramLabel = "N", description = "Read this partition alone.")
    private @Nullable Integer partition;

    @ArgGroup
    private Start start = new Start();

    @Option(names = "--max-messages", paramLabel = "N", description = "Stop after this many.")
    private long maxMessages = Long.MAX_VALUE;

    @Option(names = "--until-end", description = "Stop at what is the end now.")
    private boolean untilEnd;

    @Option(
            names = "--key-separator",
            paramLabel = "S",
            description = "Print each key, and S, before its value. " + Separator.HELP)
    private @Nullable Separator separator;

    @Option(
            names = "--isolation",
            paramLabel = "LEVEL",
            description = "committed, which is the default, or uncommitted to include open and aborted transactions.")
    private Isolation isolation = Isolation.COMMITTED;

    @Option(names = "--skip-damaged", description = "Report a record that cannot be read, and go on.")
    private boolean skipDamaged;

    public ConsumeCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public void run() {
        CommandFailure.requireUsage(maxMessages >= 0, "--max-messages cannot be negative.");
        CommandFailure.requireUsage(start.offset == null || start.offset >= 0, "--offset cannot be negative.");
        CommandFailure.requireUsage(
                group == null || partition == null,
                "A group shares all partitions: give --group or --partition, not both.");
        CompletableFuture<Void> stop = shell.surroundings().stopSignal().get();
        stop.thenRunAsync(
                this::giveUp, CompletableFuture.delayedExecutor(STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS));
        PartitionAdmin offsets = shell.admin().partitions();
        List<TopicPartition> partitions = partition != null
                ? List.of(new TopicPartition(topic, partition))
                : shell.admin().topics().describe(topic).join().topicPartitions();
        Map<TopicPartition, Long> ends =
                offsets.endOffsets(partitions, isolation).join();
        Map<TopicPartition, Long> starts = starts(offsets, ends);
        if (group != null && (start.offset != null || start.since != null)) {
            pin(group, starts);
        }
        new Reading(
                        shell,
                        topic,
                        group,
                        starts,
                        untilEnd ? ends : null,
                        new Printer(shell, separator, maxMessages),
                        isolation,
                        skipDamaged)
                .runUntil(stop);
    }

    /** Or the next run would work its start out anew, and pass over what has come since to a partition that printed nothing. */
    private void pin(String id, Map<TopicPartition, Long> starts) {
        Map<TopicPartition, Long> unset = new HashMap<>(starts);
        unset.keySet().removeAll(shell.admin().groups().offsets(id).join().keySet());
        if (unset.size() < starts.size()) {
            shell.say("Group '%s' goes on from the offsets that it has. To move them, use 'tideline group reset'."
                    .formatted(id));
        }
        if (!unset.isEmpty()) {
            shell.admin().groups().setOffsets(id, unset).join();
        }
    }

    private void giveUp() {
        shell.say("Could not finish within %s s of the signal. Some records may be printed again."
                .formatted(STOP_GRACE.toSeconds()));
        System.exit(Exit.NO_ANSWER);
    }

    private Map<TopicPartition, Long> starts(PartitionAdmin offsets, Map<TopicPartition, Long> ends) {
        if (start.since != null) {
            return offsets.offsetsAt(ends.keySet(), start.since).join();
        }
        if (start.offset == null && !start.beginning && !untilEnd && group == null) {
            return ends;
        }
        long wanted = Objects.requireNonNullElse(start.offset, 0L);
        long greatest = Collections.max(ends.values());
        CommandFailure.requireUsage(
                wanted <= greatest, "--offset %s is past the end, which is at %s.".formatted(wanted, greatest));
        Map<TopicPartition, Long> starts =
                new HashMap<>(offsets.startOffsets(ends.keySet()).join());
        ends.forEach((each, end) -> starts.merge(each, Math.min(wanted, end), Math::max));
        return starts;
    }
}
