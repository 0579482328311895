package io.tideline.cli.deployment;

import io.tideline.cli.shell.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tideline cluster init}. */
@Command(
        name = "init",
        description = {
            "Write a folder for each host of a new cluster with TLS and logins, and a file for its admin.",
            "Copy each folder to its host, and run 'tideline server' in it."
        },
        sortOptions = false,
        footer = {
            "  tideline cluster init --hosts a.example,b.example,c.example --out prod",
            "  tideline cluster init --hosts 10.0.0.1 --mutual-tls --out lab"
        })
@SuppressWarnings("NullAway.Init") // Set by picocli.
public final class InitCommand extends IssuingCommand {
    @Option(
            names = "--hosts",
            required = true,
            paramLabel = "HOST,...",
            order = 1,
            description = "The names or IP addresses by which nodes and clients reach each host.")
    private String hosts;

    @Option(names = "--out", required = true, paramLabel = "DIR", order = 2, description = "A new or empty folder.")
    private Path out;

    @Option(
            names = "--voters",
            paramLabel = "1|3|5",
            order = 3,
            description = "How many of the first hosts vote. Default: as many as can.")
    private @Nullable Integer voters;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            defaultValue = "9092",
            order = 4,
            description = "For clients. A node also takes the ports 100, 200 and 300 above. Default: ${DEFAULT-VALUE}.")
    private int port;

    @Option(
            names = "--alias",
            paramLabel = "HOST,...",
            order = 5,
            description = "More names for every node's certificate, such as a load balancer's.")
    private @Nullable String aliases;

    @Option(
            names = "--mutual-tls",
            order = 6,
            description = "Also accept clients that have a certificate from 'issue-client', on the next port up.")
    private boolean mutualTls;

    @Override
    void issue(Shell shell, Duration validity) throws IOException {
        AdminLogin admin = AdminLogin.generate();
        DeploymentSpec spec = DeploymentSpec.create(
                hosts(hosts),
                voters,
                aliases == null ? List.of() : hosts(aliases),
                new NodePorts(port),
                mutualTls,
                admin.credentials());
        shell.show(report(Deployment.create(folder("--out", out), spec, admin, validity)));
        warnOfUnderscores(shell, hosts(hosts));
        shell.say("Copy each folder to its host, and run 'tideline server' in it. Then, from here:");
        shell.say("  tideline cluster health --wait --config " + quoted(out.resolve(DeploymentLayout.ADMIN)));
        explainSoleVoter(shell, spec);
        shell.say("Keep %s safe, and off the hosts: whoever has its %s can join the cluster."
                .formatted(out, DeploymentLayout.AUTHORITY_KEY));
    }

    private static String quoted(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
