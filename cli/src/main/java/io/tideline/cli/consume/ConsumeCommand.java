package io.tideline.cli.consume;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Separator;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Isolation;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline consume}. */
@Command(
        name = "consume",
        description = {
            "Print the records of topics, one a line, byte for byte.",
            "A group goes on from its offsets, or else from the beginning, and commits only what has been printed. With no group, only new records are printed, unless an option says where to start or to end."
        },
        footer = {
            "  tideline consume greetings --from-beginning",
            "  tideline consume orders --since 10m --until-end --format json",
            "  tideline consume orders --group billing --max-messages 100",
            "  tideline consume orders refunds --key order-17 --last 5 --until-end",
            "  tideline consume --pattern 'orders.*' --since 2h --until 1h",
            "  tideline consume orders --template '%%{time}\\t%%{key}\\t%%{value}'"
        })
public final class ConsumeCommand implements Runnable {
    /** How long a command that is stuck, say on a reader that has stalled, may outlast Ctrl-C. */
    private static final Duration STOP_GRACE = Duration.ofSeconds(10);

    private final Shell shell;

    @Parameters(paramLabel = "TOPIC", arity = "0..*", description = "What to read.")
    private List<String> topics = new ArrayList<>();

    @Option(
            names = "--pattern",
            paramLabel = "REGEX",
            converter = RegexSyntax.class,
            description = "Instead, every topic whose whole name matches now.")
    private @Nullable Pattern pattern;

    @Option(
            names = "--group",
            paramLabel = "G",
            description = "Share the topics with this group. Its offsets come before any start given here.")
    private @Nullable String group;

    @Option(names = "--partition", paramLabel = "N", description = "Read this partition alone.")
    private @Nullable Integer partition;

    @ArgGroup
    private StartOption start = new StartOption();

    @Option(names = "--max-messages", paramLabel = "N", description = "Stop after this many.")
    private long maxMessages = Long.MAX_VALUE;

    @Option(names = "--until-end", description = "Stop at what is the end now.")
    private boolean untilEnd;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "Stop before each partition's first record of this time or later, or at what is the end now.")
    private @Nullable Instant until;

    @Mixin
    private RecordFilter filter = new RecordFilter();

    @Option(
            names = "--template",
            paramLabel = "TEXT",
            converter = Template.Syntax.class,
            description =
                    "A format string for each line, with \\t, \\n and fields such as %%{key}: topic, partition, offset, timestamp, time, key, value, keyBase64, valueBase64, headers and header:NAME.")
    private @Nullable Template template;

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
        CommandFailure.requireUsage(
                topics.isEmpty() != (pattern == null), "Say what to read: either topics or a --pattern.");
        start.check(until);
        CommandFailure.requireUsage(
                group == null || partition == null,
                "A group shares all partitions: give --group or --partition, not both.");
        Printer printer = new Printer(shell, format(), maxMessages);
        Reading.Rules rules = rules();
        CompletableFuture<Void> stop = shell.context().stopSignal().get();
        stop.thenRunAsync(
                this::giveUp, CompletableFuture.delayedExecutor(STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS));
        Map<TopicPartition, Long> ends = ends(partitions());
        boolean stopsAtEnd = untilEnd || until != null;
        Map<TopicPartition, Long> starts = start.isGiven() || stopsAtEnd || group != null
                ? start.offsets(shell.admin().partitions(), ends, (from, to, sink) -> {
                    if (!stop.isDone()) {
                        new Reading(shell, null, from, to, sink, rules).runUntil(stop);
                    }
                })
                : ends;
        if (stop.isDone()) {
            return;
        }
        if (group != null && start.isPastTheBeginning()) {
            pin(group, starts);
        }
        new Reading(shell, group, starts, stopsAtEnd ? ends : null, printer, rules).runUntil(stop);
    }

    private LineFormat format() {
        if (template == null) {
            return shell.wantsJson() ? LineFormat.json() : LineFormat.plain(separator);
        }
        CommandFailure.requireUsage(
                separator == null && !shell.wantsJson(),
                "--template says all that is printed: leave out --key-separator and --format json.");
        return template;
    }

    private Reading.Rules rules() {
        List<Predicate<ReceivedRecord<byte[], byte[]>>> conditions = filter.conditions();
        CommandFailure.requireUsage(
                group == null || conditions.isEmpty(),
                "A group would lose the records that a filter passes over: give --group or a filter, not both.");
        return new Reading.Rules(
                isolation, conditions.stream().reduce(Predicate::and).orElse(any -> true), skipDamaged);
    }

    private List<TopicPartition> partitions() {
        TopicAdmin admin = shell.admin().topics();
        List<TopicAdmin.Topic> found = pattern != null
                ? matching(pattern, admin.list().join())
                : topics.stream()
                        .distinct()
                        .map(name -> admin.describe(name).join())
                        .toList();
        return found.stream()
                .flatMap(topic -> partition == null
                        ? topic.topicPartitions().stream()
                        : Stream.of(new TopicPartition(topic.name(), partition)))
                .toList();
    }

    private static List<TopicAdmin.Topic> matching(Pattern names, List<TopicAdmin.Topic> all) {
        List<TopicAdmin.Topic> found = all.stream()
                .filter(topic ->
                        !topic.internal() && names.matcher(topic.name()).matches())
                .toList();
        if (found.isEmpty()) {
            throw new CommandFailure(
                    Exit.NOT_FOUND,
                    "No topic's whole name matches '%s'. In a regular expression, .* stands for any text."
                            .formatted(names));
        }
        return found;
    }

    private Map<TopicPartition, Long> ends(List<TopicPartition> partitions) {
        PartitionAdmin admin = shell.admin().partitions();
        Map<TopicPartition, Long> ends =
                new HashMap<>(admin.endOffsets(partitions, isolation).join());
        if (until != null) {
            admin.offsetsAt(partitions, until).join().forEach((each, offset) -> ends.merge(each, offset, Math::min));
        }
        return ends;
    }

    /**
     * Commits the start offsets. Otherwise the next run would compute its start again, and skip what has arrived since
     * in a partition that printed nothing.
     */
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
}
