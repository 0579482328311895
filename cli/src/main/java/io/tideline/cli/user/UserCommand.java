package io.tideline.cli.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.UserAdmin;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import io.tideline.protocol.text.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline user}. */
@Command(
        name = "user",
        description = "Add, list and remove the users that log in with a password.",
        footer = {"  tideline user add billing --generate", "  tideline user list"})
public final class UserCommand {
    private static final String NAME = "The user's name.";
    private static final String SOURCE = "The password is asked for on a terminal, or else read from standard input.";
    private static final String GENERATE = "Make a password up, and print it.";

    private final Shell shell;

    public UserCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "add",
            description = {"Add a user, who may do nothing until 'tideline acl add'.", SOURCE},
            footer = {"  tideline user add alice", "  tideline user add billing --generate --config admin.properties"})
    void add(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--generate", description = GENERATE) boolean generate) {
        requireBare(name);
        if (names().contains(name) || shell.admin().users().self().equals(Optional.of(name))) {
            throw new CommandFailure(
                    Exit.REFUSED,
                    "User '%s' exists already. 'tideline user passwd' changes its password.".formatted(name));
        }
        setPassword(name, generate);
        shell.say("Added user '%s'.".formatted(name));
    }

    @Command(
            name = "passwd",
            description = {"Change a user's password.", SOURCE},
            footer = {"  tideline user passwd alice", "  cat secret.txt | tideline user passwd billing"})
    void passwd(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--generate", description = GENERATE) boolean generate) {
        // The first user is not listed while its password is only in the nodes' files.
        if (!shell.admin().users().self().equals(Optional.of(name))) {
            requireExisting(name);
        }
        setPassword(name, generate);
        shell.say("Changed the password of user '%s'.".formatted(name));
    }

    @Command(
            name = "remove",
            description = "Remove a user's password. Its ACLs and quotas stay.",
            footer = "  tideline user remove alice")
    void remove(@Parameters(paramLabel = "NAME", description = NAME) String name, @Mixin Confirmation confirmation) {
        requireExisting(name);
        confirmation.require(shell, "Remove user '%s'".formatted(name));
        shell.admin().users().remove(name).join();
        shell.say("Removed user '%s'. Its ACLs stay.".formatted(name));
    }

    @Command(
            name = "list",
            description = "List the users, but for those that are only in a node's file.",
            footer = "  tideline user list")
    void list() {
        shell.show(Report.of(new ReportTable<>(shell.admin().users().list().join())
                .column("name", UserAdmin.User::name)
                .column("mechanisms", UserAdmin.User::mechanisms)));
    }

    @Command(
            name = "hash",
            description = {
                "Print a value for a node's sasl.bootstrap.credentials, which lets the first user in. It needs no cluster.",
                SOURCE
            },
            footer = {"  tideline user hash admin", "  cat secret.txt | tideline user hash admin"})
    void hash(@Parameters(paramLabel = "NAME", description = NAME) String name) {
        requireBare(name);
        CommandFailure.requireUsage(
                name.matches("[\\p{L}\\p{N}_.@/+-]+"),
                "In a node's file, a user's name is letters, digits and any of _ . @ / + -.");
        String password = Passwords.read(shell, name);
        String value = Stream.of(Scram.values())
                .map(scram -> name + ":"
                        + ScramCredential.ofPassword(scram, password, Scram.MIN_ITERATIONS)
                                .toText())
                .collect(Collectors.joining(","));
        showValue(name, "credentials", value);
    }

    private void setPassword(String name, boolean generate) {
        String password = generate ? Passwords.generate() : Passwords.read(shell, name);
        if (generate) {
            // First, so that a password which cannot be shown is never set.
            showValue(name, "password", password);
        }
        shell.admin().users().setPassword(name, password).join();
    }

    /** Alone on its line, so that a script can take it as it is. */
    private void showValue(String user, String field, String value) {
        if (shell.wantsJson()) {
            shell.show(new Report().with("name", user).with(field, value));
        } else {
            shell.write((value + "\n").getBytes(UTF_8));
        }
    }

    private void requireExisting(String name) {
        List<String> names = names();
        if (!names.contains(name)) {
            throw new CommandFailure(
                    Exit.NOT_FOUND, "There is no user '%s'.%s".formatted(name, Spelling.suggestion(name, names)));
        }
    }

    private List<String> names() {
        return shell.admin().users().list().join().stream()
                .map(UserAdmin.User::name)
                .toList();
    }

    private static void requireBare(String name) {
        CommandFailure.requireUsage(!name.startsWith("User:"), "Give the name without 'User:', which is for ACLs.");
    }
}
