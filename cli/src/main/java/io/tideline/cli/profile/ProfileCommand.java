package io.tideline.cli.profile;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.ClusterProfile;
import io.tideline.cli.shell.ClusterProfiles;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.shell.TargetCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tideline profile}. None of these connects to a cluster. */
@Command(
        name = "profile",
        description = "Give clusters names, for --profile and $TIDELINE_PROFILE.",
        footer = {"  tideline profile add prod --config admin.properties", "  tideline profile list"})
public final class ProfileCommand {
    private static final String NAME = "The profile's name.";

    private final Shell shell;

    public ProfileCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "add",
            description =
                    "Save --bootstrap-server, --config or both under a name. It keeps the client file's path, and nothing that is in it.",
            footer = {
                "  tideline profile add local -b 127.0.0.1:9092",
                "  tideline profile add prod --config admin.properties"
            })
    void add(@Parameters(paramLabel = "NAME", description = NAME) String name) {
        TargetCluster typed = shell.typedTarget();
        CommandFailure.requireUsage(
                typed.addresses() != null || typed.clientFile() != null,
                "Say which cluster it is: --bootstrap-server, --config or both.");
        ClusterProfile profile = new ClusterProfile(
                name,
                typed.addresses() == null ? null : typed.addresses().replaceAll("\\s", ""),
                typed.clientFile() == null ? null : typed.clientFile().toAbsolutePath());
        // Validates the profile now, rather than in every later command.
        TargetCluster.of(profile).builder(shell::say).connect().close();
        Path file = profiles().add(profile);
        shell.say("Saved profile '%s' in %s.".formatted(name, file));
    }

    @Command(name = "list", description = "List the profiles.", footer = "  tideline profile list")
    int list() {
        List<String> names = profiles().names();
        List<ClusterProfile> usable = new ArrayList<>();
        for (String name : names) {
            try {
                usable.add(profiles().get(name));
            } catch (CommandFailure broken) {
                shell.say(String.valueOf(broken.getMessage()));
            }
        }
        shell.show(Report.of(new ReportTable<>(usable)
                .column("profile", ClusterProfile::name)
                .column("bootstrapServers", ClusterProfile::addresses)
                .column("clientFile", ClusterProfile::clientFile)));
        return usable.size() == names.size() ? Exit.OK : Exit.USAGE;
    }

    @Command(
            name = "show",
            description = "Show which cluster a command would use, with these options and this environment.",
            footer = {"  tideline profile show", "  tideline profile show --profile prod"})
    void show() {
        shell.show(new Report()
                .with("profile", shell.target().profile())
                .with("bootstrapServers", shell.admin().bootstrapServers())
                .with("clientFile", shell.target().clientFile()));
    }

    @Command(
            name = "remove",
            description = "Remove a profile. Its client file stays.",
            footer = "  tideline profile remove staging")
    void remove(@Parameters(paramLabel = "NAME", description = NAME) String name, @Mixin Confirmation confirmation) {
        confirmation.requireHere(
                shell, "Remove profile '%s' in %s".formatted(name, profiles().existingFileOf(name)));
        profiles().remove(name);
        shell.say("Removed profile '%s'.".formatted(name));
    }

    private ClusterProfiles profiles() {
        return new ClusterProfiles(shell.context().environment());
    }
}
