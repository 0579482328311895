package io.tideline.cli.deployment;

import io.tideline.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline cluster add-host}. */
@Command(
        name = "add-host",
        description = "Write the folder of one more node for a cluster that 'init' made.",
        sortOptions = false,
        footer = "  tideline cluster add-host d.example --dir prod")
@SuppressWarnings("NullAway.Init") // Set by picocli.
public final class AddHostCommand extends IssuingCommand {
    @Parameters(paramLabel = "HOST", description = "Its name or IP address.")
    private String host;

    @Option(names = "--dir", required = true, paramLabel = "DIR", order = 1, description = DIR_DESCRIPTION)
    private Path dir;

    @Option(names = "--id", paramLabel = "N", order = 2, description = "Its node id. Default: one above the highest.")
    private @Nullable Integer id;

    @Override
    void issue(Shell shell, Duration validity) throws IOException {
        HostName newcomer = HostName.parse(host);
        DeploymentSpec grown;
        try (Deployment deployment = Deployment.open(folder("--dir", dir))) {
            DeploymentSpec.Member member =
                    new DeploymentSpec.Member(id == null ? deployment.spec().nextId() : id, newcomer);
            shell.show(report(List.of(deployment.add(member, validity))));
            grown = deployment.spec().with(member);
        }
        warnOfUnderscores(shell, List.of(newcomer));
        shell.say("Copy the folder to its host, and run 'tideline server' in it. The node joins by itself.");
        explainSoleVoter(shell, grown);
    }
}
