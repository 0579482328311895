package io.tideline.cli.voter;

import io.tideline.broker.control.QuorumDescription;
import io.tideline.cli.admin.Bootstrap;
import io.tideline.cli.admin.ClusterConnection;
import io.tideline.cli.admin.CommandFailure;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.AddRaftVoterResponse;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.message.RemoveRaftVoterRequest;
import io.tideline.protocol.message.RemoveRaftVoterResponse;
import java.io.PrintWriter;
import java.util.List;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tideline voter}. */
@Command(
        name = "voter",
        description = "List, add and remove the nodes that elect the controller, or recover from losing most of them.",
        subcommands = RecoverCommand.class,
        footerHeading = "%nExamples:%n",
        footer = {
            "  tideline voter list --bootstrap 127.0.0.1:7000",
            "  tideline voter add 4",
            "  tideline voter remove 1",
            "  tideline voter recover node.properties"
        })
public final class VoterCommand {
    private static final String ID = "The node's id.";
    private static final UUID ANY_DIRECTORY = new UUID(0, 0);
    private static final int NODES_OWN_TIMEOUT = 0;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec spec;

    @Command(name = "list", description = "Show the controller, the voters, and how far behind each node is.")
    void list(@Mixin Bootstrap bootstrap) {
        try (ClusterConnection cluster = bootstrap.connect()) {
            DescribeQuorumResponse.PartitionData quorum = describe(cluster);
            say("NODE  ROLE        VERSIONS BEHIND");
            quorum.currentVoters()
                    .forEach(node ->
                            sayRow(quorum, node, node.replicaId() == quorum.leaderId() ? "controller" : "voter"));
            quorum.observers().forEach(node -> sayRow(quorum, node, "observer"));
        }
    }

    @Command(name = "add", description = "Make a running node a voter.")
    void add(@Mixin Bootstrap bootstrap, @Parameters(paramLabel = "N", description = ID) int nodeId) {
        try (ClusterConnection cluster = bootstrap.connect()) {
            AddRaftVoterResponse response = cluster.call(
                    Apis.ADD_RAFT_VOTER,
                    new AddRaftVoterRequest(null, NODES_OWN_TIMEOUT, nodeId, ANY_DIRECTORY, List.of()));
            CommandFailure.check(response.errorCode(), response.errorMessage());
            sayVoters(cluster);
        }
    }

    @Command(name = "remove", description = "Take a node's vote away. It goes on serving its partitions.")
    void remove(@Mixin Bootstrap bootstrap, @Parameters(paramLabel = "N", description = ID) int nodeId) {
        try (ClusterConnection cluster = bootstrap.connect()) {
            RemoveRaftVoterResponse response =
                    cluster.call(Apis.REMOVE_RAFT_VOTER, new RemoveRaftVoterRequest(null, nodeId, ANY_DIRECTORY));
            CommandFailure.check(response.errorCode(), response.errorMessage());
            sayVoters(cluster);
        }
    }

    private static DescribeQuorumResponse.PartitionData describe(ClusterConnection cluster) {
        DescribeQuorumResponse response = cluster.call(Apis.DESCRIBE_QUORUM, QuorumDescription.REQUEST);
        CommandFailure.check(response.errorCode(), response.errorMessage());
        return response.topics().get(0).partitions().get(0);
    }

    private void sayRow(
            DescribeQuorumResponse.PartitionData quorum, DescribeQuorumResponse.ReplicaState node, String role) {
        say("%-5s %-11s %s"
                .formatted(
                        node.replicaId(),
                        role,
                        node.logEndOffset() < 0 ? "absent" : quorum.highWatermark() - node.logEndOffset()));
    }

    private void sayVoters(ClusterConnection cluster) {
        List<Integer> voters = describe(cluster).currentVoters().stream()
                .map(DescribeQuorumResponse.ReplicaState::replicaId)
                .toList();
        say("The voters are now %s.".formatted(voters));
        if (voters.size() % 2 == 0) {
            say("%s voters survive no more failures than %s: add or remove another."
                    .formatted(voters.size(), voters.size() - 1));
        }
    }

    private void say(String line) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(line);
        out.flush();
    }
}
