package io.tideline.cli.deployment;

import static io.tideline.cli.shell.CommandFailure.requireUsage;
import static java.util.Objects.requireNonNull;

import io.tideline.cli.deployment.Deployment.Issued;
import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What the commands that sign certificates have in common. */
abstract class IssuingCommand implements Runnable {
    static final String DIR_DESCRIPTION = "The folder that 'cluster init' made.";

    private static final int MAX_DAYS = 3650;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Option(
            names = "--days",
            paramLabel = "N",
            defaultValue = "730",
            order = 50,
            description = "How long a certificate lasts. Default: ${DEFAULT-VALUE}.")
    private int days;

    abstract void issue(Shell shell, Duration validity) throws IOException;

    @Override
    public final void run() {
        requireUsage(days >= 1 && days <= MAX_DAYS, "--days must be from 1 to %d, not %d.".formatted(MAX_DAYS, days));
        try {
            issue((Shell) requireNonNull(spec.root().mixins().get("shell")).userObject(), Duration.ofDays(days));
        } catch (IOException e) {
            throw new CommandFailure(
                    Exit.REFUSED, "Cannot use %s%s: name a folder that you own.".formatted(e.getMessage(), reason(e)));
        }
    }

    /** An empty entry is refused, as it is most likely a shell variable that was not set. */
    static List<HostName> hosts(String commaSeparated) {
        return Stream.of(commaSeparated.split(",", -1)).map(HostName::parse).toList();
    }

    static void warnOfUnderscores(Shell shell, List<HostName> hosts) {
        hosts.stream()
                .filter(host -> host.name().contains("_"))
                .findFirst()
                .ifPresent(host -> shell.say(
                        "Kafka's Java client cannot check a certificate against a name with an underscore, such as %s. If it must connect, use hyphens."
                                .formatted(host)));
    }

    static void explainSoleVoter(Shell shell, DeploymentSpec spec) {
        if (spec.voterIds().size() == 1 && spec.members().size() > 1) {
            shell.say(
                    "Node %s is the only voter, so a new node waits until that node's file has a cluster.id line. The new node's log gives the line."
                            .formatted(spec.voterIds().get(0)));
        }
    }

    static Path folder(String option, Path typed) {
        requireUsage(!typed.toString().isEmpty(), option + " needs the name of a folder.");
        return typed;
    }

    static Report report(List<Issued> nodes) {
        return Report.of(new ReportTable<>(nodes)
                .column("node", node -> node.member().id())
                .column("host", node -> node.member().host().name())
                .column("voter", Issued::voter)
                .column("validUntil", node -> day(node.expiry()))
                .column("folder", node -> node.folder().toString()));
    }

    static String day(Instant moment) {
        return LocalDate.ofInstant(moment, ZoneOffset.UTC).toString();
    }

    /** The message of these exceptions is only a path, so this adds the reason. */
    private static String reason(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return " (permission is denied)";
        }
        if (failure instanceof FileAlreadyExistsException) {
            return " (a file is in the way)";
        }
        return failure instanceof NoSuchFileException ? " (there is no such place)" : "";
    }
}
