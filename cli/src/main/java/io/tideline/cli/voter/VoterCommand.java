package io.tideline.cli.voter;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Shell;
import io.tideline.client.VoterAdmin;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tideline voter}. */
@Command(
        name = "voter",
        description = "List, add and remove the nodes that elect the controller, or recover from losing most of them.",
        subcommands = RecoverCommand.class,
        footer = {"  tideline voter add 4", "  tideline voter recover node.properties"})
public final class VoterCommand {
    private static final String ID = "The node's id.";

    private final Shell shell;

    public VoterCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "list",
            description = "Show the controller, the voters, and how far behind each node is.",
            footer = "  tideline voter list")
    void list() {
        VoterAdmin.Quorum quorum = shell.admin().voters().describe().join();
        shell.show(Report.of(new ReportTable<>(Stream.concat(quorum.voters().stream(), quorum.observers().stream())
                        .toList())
                .column("node", VoterAdmin.Follower::id)
                .column(
                        "role",
                        node -> node.id() == quorum.controller()
                                ? "controller"
                                : quorum.voters().contains(node) ? "voter" : "observer")
                .column("state", node -> node.behind().isPresent() ? "present" : "absent")
                .column(
                        "versionsBehind",
                        node -> node.behind().isPresent() ? node.behind().getAsLong() : null)));
    }

    @Command(name = "add", description = "Make a running node a voter.", footer = "  tideline voter add 4")
    void add(@Parameters(paramLabel = "N", description = ID) int nodeId) {
        shell.admin().voters().add(nodeId).join();
        sayVoters();
    }

    @Command(
            name = "remove",
            description = "Take a node's vote away. It goes on serving its partitions.",
            footer = "  tideline voter remove 1")
    void remove(@Parameters(paramLabel = "N", description = ID) int nodeId, @Mixin Confirmation confirmation) {
        confirmation.require(shell, "Take the vote of node %s away".formatted(nodeId));
        shell.admin().voters().remove(nodeId).join();
        sayVoters();
    }

    private void sayVoters() {
        List<Integer> voters = shell.admin().voters().describe().join().voters().stream()
                .map(VoterAdmin.Follower::id)
                .toList();
        shell.say("The voters are now %s.".formatted(voters));
        if (voters.size() % 2 == 0) {
            shell.say("%s voters survive no more failures than %s: add or remove another."
                    .formatted(voters.size(), voters.size() - 1));
        }
    }
}
