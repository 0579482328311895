package io.tideline.cli.deployment;

import io.tideline.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tideline cluster renew}. */
@Command(
        name = "renew",
        description = {
            "Put a new key and certificate into each host's folder.",
            "A folder that is no longer there is written again in full."
        },
        sortOptions = false,
        footer = {
            "  tideline cluster renew --dir prod",
            "  tideline cluster renew --dir prod --hosts b.example --days 90"
        })
@SuppressWarnings("NullAway.Init") // Set by picocli.
public final class RenewCommand extends IssuingCommand {
    @Option(names = "--dir", required = true, paramLabel = "DIR", order = 1, description = DIR_DESCRIPTION)
    private Path dir;

    @Option(names = "--hosts", paramLabel = "HOST,...", order = 2, description = "Default: all of them.")
    private @Nullable String hosts;

    @Override
    void issue(Shell shell, Duration validity) throws IOException {
        try (Deployment deployment = Deployment.open(folder("--dir", dir))) {
            DeploymentSpec spec = deployment.spec();
            List<DeploymentSpec.Member> chosen = hosts == null
                    ? spec.members()
                    : hosts(hosts).stream().distinct().map(spec::memberOn).toList();
            shell.show(report(deployment.renew(chosen, validity)));
        }
        shell.say("Copy %s and %s from each folder to its host. A running node takes them up by itself."
                .formatted(NodeFiles.KEY, NodeFiles.CERTIFICATE));
    }
}
