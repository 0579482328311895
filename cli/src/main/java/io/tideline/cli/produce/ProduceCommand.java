package io.tideline.cli.produce;

import io.tideline.cli.report.Size;
import io.tideline.cli.shell.AcksSyntax;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Separator;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.shell.Surroundings;
import io.tideline.cli.topic.TopicCommand;
import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.NewTopic;
import io.tideline.client.Producer;
import io.tideline.client.SendException;
import io.tideline.client.Serializer;
import io.tideline.client.UnknownTopicException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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
            "  tideline produce prices --file prices.csv --key-separator ,"
        })
public final class ProduceCommand implements Callable<Integer> {
    private static final int BAR_WIDTH = 79;

    private final Shell shell;

    @Parameters(paramLabel = "TOPIC", description = "Where to send.")
    private String topic = "";

    @Option(names = "--file", paramLabel = "FILE", description = "Read this, and not standard input.")
    private @Nullable Path file;

    @Option(
            names = "--key-separator",
            paramLabel = "S",
            description = "What comes before the first S of a line is its key. " + Separator.HELP)
    private @Nullable Separator separator;

    @Option(names = "--acks", paramLabel = AcksSyntax.LABEL, description = AcksSyntax.HELP)
    private Acks acks = Acks.ALL;

    @Option(
            names = "--compression",
            paramLabel = "CODEC",
            description = "none, gzip, snappy, lz4 or zstd. Default: none.")
    private Compression compression = Compression.NONE;

    @Option(names = "--create", description = "Create the topic, with the cluster's defaults, if it is missing.")
    private boolean create;

    public ProduceCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() {
        try (InputStream in = file == null ? shell.surroundings().in() : new FileInputStream(file.toFile())) {
            requireTopic();
            if (file == null && shell.has(Surroundings.Trait.TERMINAL_IN)) {
                shell.say("Type one record a line. Ctrl-D ends.");
            }
            return send(new Lines(in));
        } catch (FileNotFoundException e) {
            throw new CommandFailure(Exit.USAGE, "Cannot read " + e.getMessage() + ".");
        } catch (IOException e) {
            throw new CommandFailure(Exit.REFUSED, "Cannot read the input: " + e.getMessage() + ".");
        }
    }

    private void requireTopic() {
        try {
            shell.admin().topics().describe(topic).join();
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
        }
    }

    private int send(Lines lines) throws IOException {
        Tally tally = new Tally(shell);
        try (ProgressBar bar = progressBar();
                Producer<byte[], byte[]> producer = shell.client()
                        .producer(Serializer.bytes(), Serializer.bytes())
                        .acks(acks)
                        .compression(compression)
                        .deliveryTimeout(shell.timeout())
                        .build()) {
            for (byte[] line = lines.next(); line != null; line = tally.isHopeless() ? null : lines.next()) {
                send(producer, line, lines.number(), tally);
                if (bar != null) {
                    bar.stepTo(lines.bytesRead());
                }
            }
        } catch (SendException tallied) {
            // Each failure has been reported with its line.
        }
        return tally.conclude(topic, acks, lines.number());
    }

    private void send(Producer<byte[], byte[]> producer, byte[] line, long number, Tally tally) {
        int keyEnd = separator == null ? -1 : separator.indexIn(line);
        if (line.length > Lines.MAX_LINE_BYTES) {
            tally.fail(
                    number,
                    "It is larger than the %s that a line may have.".formatted(new Size(Lines.MAX_LINE_BYTES)),
                    SendException.Outcome.NOT_WRITTEN);
        } else if (separator == null) {
            producer.send(topic, line).whenComplete((receipt, failure) -> tally.settle(number, failure));
        } else if (keyEnd >= 0) {
            producer.send(
                            topic,
                            Arrays.copyOf(line, keyEnd),
                            Arrays.copyOfRange(line, keyEnd + separator.length(), line.length))
                    .whenComplete((receipt, failure) -> tally.settle(number, failure));
        } else if (line.length > 0) {
            tally.fail(number, "It has no key separator.", SendException.Outcome.NOT_WRITTEN);
        }
    }

    private @Nullable ProgressBar progressBar() throws IOException {
        if (file == null || !Files.isRegularFile(file) || !shell.has(Surroundings.Trait.TERMINAL_ERR)) {
            return null;
        }
        PrintWriter err = shell.surroundings().err();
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
