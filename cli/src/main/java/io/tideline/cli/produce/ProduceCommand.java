package io.tideline.cli.produce;

import io.tideline.cli.report.Size;
import io.tideline.cli.shell.AcksSyntax;
import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.topic.TopicCommand;
import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.NewTopic;
import io.tideline.client.Producer;
import io.tideline.client.SendException;
import io.tideline.client.Serializer;
import io.tideline.client.TopicAdmin;
import io.tideline.client.UnknownTopicException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline produce}. */
@Command(
        name = "produce",
        description = {
            "Send each line of the input as a record, byte for byte.",
            "A line that fails is named, the rest are sent, and the exit status is 8."
        },
        footer = {
            "  echo hello | tideline produce greetings --create",
            "  tideline produce prices --file prices.csv --key-separator ,",
            "  echo user-17 | tideline produce users --tombstones --header reason=erased",
            "  tideline produce orders --input json --file dead-letters.jsonl"
        })
public final class ProduceCommand implements Callable<Integer> {
    private static final int BAR_WIDTH = 79;

    private final Shell shell;

    @Parameters(paramLabel = "TOPIC", description = "Where to send.")
    private String topic = "";

    @Option(names = "--file", paramLabel = "FILE", description = "Read this, and not standard input.")
    private @Nullable Path file;

    @Mixin
    private RecordOptions records = new RecordOptions();

    @Option(names = "--acks", paramLabel = AcksSyntax.LABEL, description = AcksSyntax.HELP)
    private Acks acks = Acks.ALL;

    @Option(
            names = "--compression",
            paramLabel = "CODEC",
            description = "none, gzip, snappy, lz4 or zstd. Default: none.")
    private Compression compression = Compression.NONE;

    @Option(names = "--create", description = "Create the topic, with the cluster's defaults, if it is missing.")
    private boolean create;

    private long linesDone;
    private boolean hasParsedAny;
    private boolean hasWarnedOfSeconds;

    public ProduceCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() {
        CommandFailure.requireUsage(
                !shell.wantsJson(),
                "--format is for output, and produce has none: use --input json to read what 'consume --format json' writes, or neither to send each line as it is.");
        LineSyntax syntax = records.syntax();
        try (InputStream in = file == null ? shell.context().in() : new FileInputStream(file.toFile())) {
            int partitions = requireTopic();
            if (isTyped()) {
                shell.say("Type one record a line. Ctrl-D ends.");
            }
            try (InputStream stoppable =
                    new StoppableInput(in, shell.context().stopSignal().get())) {
                return send(new Lines(stoppable, syntax.maxLineBytes()), syntax, partitions);
            }
        } catch (FileNotFoundException e) {
            throw new CommandFailure(Exit.USAGE, "Cannot read " + e.getMessage() + ".");
        } catch (IOException e) {
            throw new CommandFailure(Exit.REFUSED, "Cannot read the input: " + e.getMessage() + ".");
        }
    }

    /** Returns how many partitions it has. */
    private int requireTopic() {
        int partitions = describeOrCreate().partitions().size();
        Integer wanted = records.partition();
        if (wanted != null && wanted >= partitions) {
            throw new CommandFailure(
                    Exit.NOT_FOUND,
                    "Topic '%s' has no partition %s: its last is %s.".formatted(topic, wanted, partitions - 1));
        }
        return partitions;
    }

    private TopicAdmin.Topic describeOrCreate() {
        try {
            return shell.admin().topics().describe(topic).join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof UnknownTopicException unknown)) {
                throw e;
            }
            if (!create) {
                throw new CommandFailure(Exit.NOT_FOUND, unknown.getMessage() + " To create it, add --create.");
            }
            if (TopicCommand.createIfMissing(shell.admin(), NewTopic.named(topic))) {
                shell.say("Created topic '%s'.".formatted(topic));
            }
            return describeOnceKnown();
        }
    }

    /** Kafka's nodes learn of a new topic only after its creation has been answered. */
    private TopicAdmin.Topic describeOnceKnown() {
        long deadline = System.nanoTime() + shell.timeout().toNanos();
        while (true) {
            try {
                return shell.admin().topics().describe(topic).join();
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof UnknownTopicException) || System.nanoTime() - deadline >= 0) {
                    throw e;
                }
                shell.pause();
            }
        }
    }

    private int send(Lines lines, LineSyntax syntax, int partitions) {
        ProduceResults results = new ProduceResults(shell);
        try (ProgressBar bar = progressBar();
                Producer<byte[], byte[]> producer = shell.client()
                        .producer(Serializer.bytes(), Serializer.bytes())
                        .acks(acks)
                        .compression(compression)
                        .deliveryTimeout(shell.timeout())
                        .build()) {
            try {
                while (!results.shouldStop() && sendNext(lines, syntax, partitions, producer, results)) {
                    linesDone++;
                    if (bar != null) {
                        bar.stepTo(lines.bytesRead());
                    }
                }
            } catch (StoppableInput.Stopped signal) {
                results.interrupt("Reading no further, because of a signal.");
            } catch (OutOfMemoryError e) {
                // The copies of one long line have filled the heap, and are garbage by now.
                results.interrupt(
                        "Line %s: There is not enough memory for it: give Java more, as with TIDELINE_COMMAND_JAVA_OPTS=-Xmx2g."
                                .formatted(linesDone + 1));
            }
        } catch (SendException reported) {
            // Each failure has been reported with its line.
        } catch (IOException e) {
            results.interrupt("Cannot read the input: " + e.getMessage() + ".");
        }
        return results.conclude(topic, acks, linesDone);
    }

    /** Returns false at the end of the input. */
    private boolean sendNext(
            Lines lines, LineSyntax syntax, int partitions, Producer<byte[], byte[]> producer, ProduceResults results)
            throws IOException {
        byte[] line = lines.next();
        if (line == null) {
            return false;
        }
        long number = lines.number();
        try {
            InputRecord record = parse(syntax, line, number);
            if (record != null) {
                warnOnceOfSeconds(record, number);
                producer.send(records.apply(record, topic, partitions))
                        .whenComplete((receipt, failure) -> results.settle(number, failure));
            }
        } catch (BadLine bad) {
            results.fail(number, String.valueOf(bad.getMessage()), SendException.Outcome.NOT_WRITTEN);
        }
        return true;
    }

    private @Nullable InputRecord parse(LineSyntax syntax, byte[] line, long number) throws BadLine {
        if (line.length > syntax.maxLineBytes()) {
            throw new BadLine(
                    "It is larger than the %s that a line may have.".formatted(new Size(syntax.maxLineBytes())));
        }
        try {
            InputRecord record = syntax.parse(line);
            hasParsedAny |= record != null;
            return record;
        } catch (BadLine bad) {
            // The input is then probably not JSON at all, and only a stray line or two would be sent.
            if (records.isJson() && !hasParsedAny && !isTyped()) {
                throw new CommandFailure(
                        Exit.USAGE, "Line %s: %s Nothing has been sent.".formatted(number, bad.getMessage()));
            }
            throw bad;
        }
    }

    /** It is sent all the same, since a copy has to keep whatever time a record has. */
    private void warnOnceOfSeconds(InputRecord record, long number) {
        if (!hasWarnedOfSeconds && record.seemsTimedInSeconds() && records.keepsTimestamps()) {
            hasWarnedOfSeconds = true;
            shell.say(
                    "Line %s: Its timestamp counts as milliseconds, and so is %s. If these are seconds, multiply them by 1000."
                            .formatted(number, record.timestamp()));
        }
    }

    private boolean isTyped() {
        return file == null && shell.has(CommandEnvironment.Trait.TERMINAL_IN);
    }

    private @Nullable ProgressBar progressBar() throws IOException {
        if (file == null || !Files.isRegularFile(file) || !shell.has(CommandEnvironment.Trait.TERMINAL_ERR)) {
            return null;
        }
        PrintWriter err = shell.context().err();
        return new ProgressBarBuilder()
                .setInitialMax(Files.size(file))
                .setUnit(" KiB", 1024)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(100)
                .setConsumer(
                        new DelegatingProgressBarConsumer(
                                bar -> err.append('\r').append(bar).flush(), BAR_WIDTH) {
                            @Override
                            public void close() {
                                err.println();
                            }
                        })
                .build();
    }
}
