package io.tideline.cli;

import io.tideline.broker.StartupException;
import io.tideline.cli.admin.CommandFailure;
import io.tideline.cli.cluster.ClusterCommand;
import io.tideline.cli.node.NodeCommand;
import io.tideline.cli.server.ServerCommand;
import io.tideline.cli.signal.StopSignals;
import io.tideline.cli.voter.VoterCommand;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root of the command tree, and the one place where a mistake becomes a sentence and an exit status. */
@Command(
        name = "tideline",
        description = "A replicated log service that speaks Kafka's wire protocol.",
        subcommands = {ServerCommand.class, ClusterCommand.class, NodeCommand.class, VoterCommand.class},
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
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, args) -> explainUsage(mistake))
                .setExecutionExceptionHandler(Main::explainRefusal);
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
        } else if (mistake instanceof UnmatchedArgumentException unmatched) {
            List<String> near = unmatched.getSuggestions();
            String fix = near.isEmpty() ? "see '" + name + " --help'" : "try '" + near.get(0) + "'";
            command.getErr()
                    .printf(
                            "'%s' does not take '%s': %s.%n",
                            name, unmatched.getUnmatched().get(0), fix);
        } else {
            command.getErr().printf("%s; see '%s --help'.%n", mistake.getMessage(), name);
        }
        return ExitCode.USAGE;
    }

    private static int explainRefusal(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof StartupException || failure instanceof CommandFailure)) {
            throw failure;
        }
        command.getErr().println(failure.getMessage());
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"tideline " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
