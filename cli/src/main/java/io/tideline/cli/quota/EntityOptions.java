package io.tideline.cli.quota;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.client.QuotaAdmin.Entity;
import io.tideline.client.QuotaAdmin.Subject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say whose quota it is. */
final class EntityOptions {
    @Option(names = "--user", paramLabel = "NAME", description = "For this user.")
    private @Nullable String user;

    @Option(names = "--default-user", description = "For each user that has no quota of its own.")
    private boolean defaultUser;

    @Option(names = "--client-id", paramLabel = "ID", description = "For this client id, of the user if one is given.")
    private @Nullable String clientId;

    @Option(names = "--default-client-id", description = "For each client id that has no quota of its own.")
    private boolean defaultClientId;

    @Option(names = "--ip", paramLabel = "IP", description = "Instead, for the connections from this address.")
    private @Nullable String ip;

    @Option(names = "--default-ip", description = "For each address that has no quota of its own.")
    private boolean defaultIp;

    Entity entity() {
        CommandFailure.requireUsage(
                user != null || clientId != null || ip != null || defaultUser || defaultClientId || defaultIp,
                "Say whose quota: --user, --client-id, --ip, --default-user, --default-client-id or --default-ip.");
        return new Entity(
                choose("user", user == null ? null : user.replaceFirst("^User:", ""), defaultUser),
                choose("client-id", clientId, defaultClientId),
                choose("ip", ip, defaultIp));
    }

    private static Optional<String> choose(String option, @Nullable String name, boolean isDefault) {
        CommandFailure.requireUsage(
                name == null || !isDefault, "Give --%s or --default-%s, not both.".formatted(option, option));
        CommandFailure.requireUsage(!"*".equals(name), "For everybody, use --default-%s.".formatted(option));
        return Optional.ofNullable(isDefault ? Subject.DEFAULT : name);
    }
}
