package io.tideline.cli.shell;

import io.tideline.cli.report.Report;
import io.tideline.client.Admin;
import io.tideline.client.Tideline;
import io.tideline.client.TidelineBuilder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes, with its connection to the cluster and its input and output. */
public final class Shell implements AutoCloseable {
    public enum Format {
        TABLE,
        JSON
    }

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    private final CommandEnvironment context;
    private final ConfigOption config = new ConfigOption();
    private @Nullable TargetCluster target;
    private @Nullable Tideline client;
    private String lastProgress = "";

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 98,
            description = "A cluster that 'tideline profile add' has named. Default: $" + TargetCluster.PROFILE_VARIABLE
                    + ".")
    private @Nullable String profile;

    @Option(
            names = {"-b", "--bootstrap-server"},
            paramLabel = "HOST:PORT",
            scope = ScopeType.INHERIT,
            order = 100,
            description = "One or more nodes, with commas between. Default: the client file's, $"
                    + TargetCluster.BOOTSTRAP_VARIABLE + ", or " + TargetCluster.DEFAULT_BOOTSTRAP + ".")
    private @Nullable String bootstrap;

    @Option(
            names = "--format",
            paramLabel = "table|json",
            scope = ScopeType.INHERIT,
            order = 101,
            description = "For people, which is the default, or for scripts.")
    private @Nullable Format format;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            order = 102,
            description = "How long to wait for the cluster. Default: 30s.")
    private @Nullable Duration timeout;

    public Shell(CommandEnvironment context) {
        this.context = context;
    }

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            order = 99,
            description =
                    "A client file with addresses, TLS and login. Default: $" + TargetCluster.CONFIG_VARIABLE + ".")
    void config(List<String> values) {
        config.add(values);
    }

    public boolean hasConfig() {
        return config.isGiven();
    }

    public boolean hasProfile() {
        return profile != null;
    }

    /** For a command that takes {@code --config KEY=VALUE}, before it uses the cluster. */
    public Map<String, String> settings() {
        return config.takeSettings();
    }

    /** The target from the options alone, without the environment. */
    public TargetCluster typedTarget() {
        return TargetCluster.typed(profile, bootstrap, config.file().orElse(null));
    }

    public TargetCluster target() {
        if (target == null) {
            target = typedTarget().in(context.environment(), this::say);
        }
        return target;
    }

    public Tideline client() {
        if (client == null) {
            TidelineBuilder builder = target().builder(this::say);
            // An explicit --timeout also applies to connecting.
            client = builder.connectTimeout(timeout == null ? CONNECT_TIMEOUT : timeout())
                    .requestTimeout(timeout == null ? timeout() : timeout().plusMillis(100))
                    .connect();
            warnOfOverriddenVariable(client);
        }
        return client;
    }

    public Admin admin() {
        return client().admin();
    }

    public Duration timeout() {
        CommandFailure.requireUsage(
                timeout == null || (!timeout.isZero() && timeout.toDays() < 7),
                "--timeout must be more than 0 and less than 7d.");
        return timeout == null ? Duration.ofSeconds(30) : timeout;
    }

    public boolean wantsJson() {
        return format == Format.JSON;
    }

    public boolean has(CommandEnvironment.Trait trait) {
        return context.traits().contains(trait);
    }

    public CommandEnvironment context() {
        return context;
    }

    public void show(Report report) {
        write(wantsJson() ? report.toJson() : report.toText().getBytes(CommandEnvironment.CHARSET));
    }

    /** Writes to standard output, which is only for data. */
    public void write(byte[] bytes) {
        try {
            context.out().write(bytes);
            context.out().flush();
        } catch (IOException e) {
            throw has(CommandEnvironment.Trait.PIPE_OUT)
                    ? new ClosedPipe(e)
                    : new CommandFailure(Exit.REFUSED, "Cannot write the output: " + e.getMessage() + ".");
        }
    }

    /** Prints one line to standard error. */
    public void say(String line) {
        context.err().println(Report.printable(line));
    }

    /** Prints a line to standard error, unless it repeats the last progress line. */
    public void progress(String line) {
        if (!line.equals(lastProgress)) {
            lastProgress = line;
            say(line);
        }
    }

    /** Polls a few times a second, with no timeout. */
    public void until(BooleanSupplier isOver) {
        while (!isOver.getAsBoolean()) {
            pause();
        }
    }

    /** Sleeps for one polling interval. */
    public void pause() {
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }

    /** Prints to standard error, with no line break. */
    public void prompt(String question) {
        context.err().print(Report.printable(question));
        context.err().flush();
    }

    String ask(String question) {
        prompt(question);
        try {
            return Objects.requireNonNullElse(
                    new BufferedReader(new InputStreamReader(context.in(), CommandEnvironment.CHARSET)).readLine(), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Names the cluster before a change that has no prompt: a profile's name does not show its addresses, and it may
     * come from a variable.
     */
    void announceProfile() {
        if (target().profile() != null) {
            say("Using %s.".formatted(describeTarget()));
        }
    }

    /** Describes the cluster, for a prompt or the report of a change. */
    public String describeTarget() {
        String name = target().profile();
        return "%scluster at %s"
                .formatted(
                        name == null ? "" : "profile '" + name + "', ", String.join(",", admin().bootstrapServers()));
    }

    /** Users expect an option to override a variable, but easily forget which of two variables wins. */
    private void warnOfOverriddenVariable(Tideline connected) {
        String inherited = target().fallback();
        if (inherited == null || target().clientFile() == null || typedTarget().clientFile() != null) {
            return;
        }
        List<String> used = connected.admin().bootstrapServers();
        if (used.stream().noneMatch(List.of(inherited.strip().split("\\s*,\\s*"))::contains)) {
            say("%s is not used, since the file in %s names %s."
                    .formatted(
                            TargetCluster.BOOTSTRAP_VARIABLE, TargetCluster.CONFIG_VARIABLE, String.join(",", used)));
        }
    }
}
