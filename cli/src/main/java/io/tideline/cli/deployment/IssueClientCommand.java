package io.tideline.cli.deployment;

import io.tideline.cli.report.Report;
import io.tideline.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline cluster issue-client}. */
@Command(
        name = "issue-client",
        description =
                "Write a key, a certificate and a client file for mutual TLS. ACLs know the client as User:CN=NAME.",
        sortOptions = false,
        footer = "  tideline cluster issue-client billing --dir prod")
@SuppressWarnings("NullAway.Init") // Set by picocli.
public final class IssueClientCommand extends IssuingCommand {
    @Parameters(paramLabel = "NAME", description = "Letters, digits, '.', '_', '@' and '-'.")
    private String name;

    @Option(names = "--dir", required = true, paramLabel = "DIR", order = 1, description = DIR_DESCRIPTION)
    private Path dir;

    @Option(
            names = "--out",
            paramLabel = "FOLDER",
            order = 2,
            description = "A new or empty folder. Default: DIR/" + DeploymentLayout.CLIENTS + "/NAME.")
    private @Nullable Path out;

    @Override
    void issue(Shell shell, Duration validity) throws IOException {
        ClientFiles.requireName(name);
        Path target = out == null ? dir.resolve(DeploymentLayout.CLIENTS).resolve(name) : folder("--out", out);
        try (Deployment deployment = Deployment.open(folder("--dir", dir))) {
            shell.show(new Report()
                    .with("principal", "User:CN=" + name)
                    .with("validUntil", day(deployment.issueClient(name, target, validity)))
                    .with("clientFile", target.resolve(ClientFiles.SETTINGS).toString()));
            if (!deployment.spec().mutualTls()) {
                shell.say("The cluster was made without --mutual-tls, so first give each node an SSL listener on port "
                        + deployment.spec().ports().mutualTls() + ": see docs/deployment.md.");
            }
        }
    }
}
