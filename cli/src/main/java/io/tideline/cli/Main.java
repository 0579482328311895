package io.tideline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.broker.startup.StartupException;
import io.tideline.cli.acl.AclCommand;
import io.tideline.cli.bench.BenchCommand;
import io.tideline.cli.consume.ConsumeCommand;
import io.tideline.cli.doctor.DoctorCommand;
import io.tideline.cli.group.GroupCommand;
import io.tideline.cli.log.LogCommand;
import io.tideline.cli.node.NodeCommand;
import io.tideline.cli.partition.PartitionCommand;
import io.tideline.cli.prepare.PrepareCommand;
import io.tideline.cli.produce.ProduceCommand;
import io.tideline.cli.profile.ProfileCommand;
import io.tideline.cli.quota.QuotaCommand;
import io.tideline.cli.report.Report;
import io.tideline.cli.server.ServerCommand;
import io.tideline.cli.shell.AcksSyntax;
import io.tideline.cli.shell.ClosedPipe;
import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Separator;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.shell.Times;
import io.tideline.cli.signal.StopSignals;
import io.tideline.cli.status.ClusterCommand;
import io.tideline.cli.topic.TopicCommand;
import io.tideline.cli.transaction.TransactionCommand;
import io.tideline.cli.user.UserCommand;
import io.tideline.cli.voter.VoterCommand;
import io.tideline.client.Acks;
import io.tideline.client.TidelineException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root of the command tree, and the one place where a failure becomes a message and an exit status. */
@Command(
        name = "tideline",
        description = "A replicated log service that speaks Kafka's wire protocol.",
        sortOptions = false,
        abbreviateSynopsis = true,
        footerHeading = "%nExamples:%n",
        footer = {
            "  tideline cluster start",
            "  echo hello | tideline produce greetings --create",
            "  tideline consume greetings --until-end"
        },
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT)
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        if (runsUntilStopped(List.of(args))) {
            // Building the command tree takes long enough for a signal to arrive, and the JVM would exit non-zero.
            StopSignals.watch();
        }
        chooseLogger(args.length > 0 && Set.of("server", "prepare").contains(args[0]));
        System.exit(run(CommandEnvironment.ofThisProcess(), args));
    }

    /** Returns the exit status. */
    public static int run(CommandEnvironment context, String... args) {
        try (Shell shell = new Shell(context)) {
            return commandLine(shell, args.length == 0 ? "" : args[0]).execute(args);
        }
    }

    /**
     * Builds the command tree. If {@code noun} names a subcommand only that one is built, since each costs start-up
     * time.
     */
    static CommandLine commandLine(Shell shell, String noun) {
        Map<String, Supplier<Object>> nouns = new LinkedHashMap<>();
        nouns.put("cluster", () -> new ClusterCommand(shell));
        nouns.put("server", ServerCommand::new);
        nouns.put("topic", () -> new TopicCommand(shell));
        nouns.put("produce", () -> new ProduceCommand(shell));
        nouns.put("consume", () -> new ConsumeCommand(shell));
        nouns.put("group", () -> new GroupCommand(shell));
        nouns.put("transaction", () -> new TransactionCommand(shell));
        nouns.put("partition", () -> new PartitionCommand(shell));
        nouns.put("node", () -> new NodeCommand(shell));
        nouns.put("voter", () -> new VoterCommand(shell));
        nouns.put("user", () -> new UserCommand(shell));
        nouns.put("acl", () -> new AclCommand(shell));
        nouns.put("quota", () -> new QuotaCommand(shell));
        nouns.put("profile", () -> new ProfileCommand(shell));
        nouns.put("doctor", () -> new DoctorCommand(shell));
        nouns.put("log", () -> new LogCommand(shell));
        nouns.put("bench", () -> new BenchCommand(shell));
        nouns.put("prepare", () -> new PrepareCommand(Main::run));
        nouns.put("completion", () -> new Completion(shell));
        if (nouns.containsKey(noun)) {
            nouns.keySet().retainAll(Set.of(noun));
        }
        CommandLine root = new CommandLine(new Main()).addMixin("shell", shell);
        nouns.values().forEach(command -> root.addSubcommand(command.get()));
        return root.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(shell.context().out(), true, CommandEnvironment.CHARSET))
                .setErr(shell.context().err())
                .registerConverter(Duration.class, Times::length)
                .registerConverter(Instant.class, Times::point)
                .registerConverter(Acks.class, AcksSyntax::parse)
                .registerConverter(Separator.class, Separator::new)
                .setExecutionStrategy(parsed -> execute(parsed, shell))
                .setParameterExceptionHandler((mistake, args) -> explainUsage(mistake))
                .setExecutionExceptionHandler((failure, command, parsed) -> explainFailure(failure, shell));
    }

    /**
     * Refuses a client's options for a node. If it ignored {@code --config}, it would run without the intended
     * settings.
     */
    private static int execute(ParseResult parsed, Shell shell) {
        List<CommandLine> path = parsed.asCommandLineList();
        List<String> words =
                path.stream().skip(1).map(CommandLine::getCommandName).toList();
        if (shell.hasConfig() && runsUntilStopped(words)) {
            throw new ParameterException(path.get(path.size() - 1), "--config names a client's file, and not a node's");
        }
        if (shell.hasProfile() && runsUntilStopped(words)) {
            throw new ParameterException(
                    path.get(path.size() - 1), "--profile names a cluster to use, and not one to run");
        }
        return new RunLast().execute(parsed);
    }

    /**
     * Only a node writes a log. Other commands report their own failures, and log only when a consumer's position is
     * reset.
     */
    private static void chooseLogger(boolean isNode) {
        System.setProperty("slf4j.internal.verbosity", "WARN");
        System.setProperty(
                "slf4j.provider",
                isNode
                        ? "ch.qos.logback.classic.spi.LogbackServiceProvider"
                        : "org.slf4j.simple.SimpleServiceProvider");
    }

    private static boolean runsUntilStopped(List<String> args) {
        return args.indexOf("server") == 0 || (args.indexOf("cluster") == 0 && args.indexOf("start") == 1);
    }

    private static int explainUsage(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        String name = command.getCommandSpec().qualifiedName();
        if (command.getParseResult() != null
                && command.getParseResult().originalArgs().isEmpty()) {
            command.usage(command.getErr());
        } else if (mistake instanceof UnmatchedArgumentException && name.startsWith("tideline user ")) {
            // The unmatched argument is probably a password, so it is not quoted.
            command.getErr()
                    .printf(
                            "'%s' does not take all that, and a password is never an argument: see its --help.%n",
                            name);
        } else if (mistake instanceof UnmatchedArgumentException unmatched) {
            List<String> near = unmatched.getSuggestions();
            String fix = near.isEmpty() ? "see '" + name + " --help'" : "try '" + near.get(0) + "'";
            command.getErr()
                    .printf(
                            "'%s' does not take '%s': %s.%n",
                            name, unmatched.getUnmatched().get(0), fix);
        } else {
            command.getErr()
                    .printf("%s; see '%s --help'.%n", Report.printable(String.valueOf(mistake.getMessage())), name);
        }
        return Exit.USAGE;
    }

    private static int explainFailure(Exception thrown, Shell shell) throws Exception {
        Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
        int status;
        if (failure instanceof ClosedPipe) {
            return Exit.OK;
        } else if (failure instanceof CommandFailure known) {
            status = known.status();
        } else if (failure instanceof TidelineException known) {
            status = Exit.of(known);
        } else if (failure instanceof StartupException) {
            status = Exit.REFUSED;
        } else if (failure instanceof IllegalArgumentException) {
            // The client throws this for an invalid name or number that the user typed.
            status = Exit.USAGE;
        } else {
            throw thrown;
        }
        shell.say(String.valueOf(failure.getMessage()));
        return status;
    }

    /** {@code tideline completion}. */
    @Command(
            name = "completion",
            description = "Print a script that completes commands and options in bash and zsh.",
            footer = "  source <(tideline completion)")
    private record Completion(Shell shell) implements Runnable {
        @Override
        public void run() {
            shell.write(AutoComplete.bash("tideline", commandLine(new Shell(shell.context()), ""))
                    .getBytes(UTF_8));
        }
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"tideline " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
