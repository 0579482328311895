package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.message.DescribeQuorumResponse.ReplicaState;
import io.tideline.protocol.message.RemoveRaftVoterRequest;
import io.tideline.protocol.wire.Message;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** The nodes that keep the cluster's metadata and elect its controller. Only Tideline's can be changed from here. */
public final class VoterAdmin {
    /**
     * The quorum as its controller sees it.
     *
     * @param controller that node's id
     * @param term grows with each election
     * @param voters the nodes that vote
     * @param observers those that only follow
     */
    public record Quorum(int controller, int term, List<Follower> voters, List<Follower> observers) {}

    /**
     * How far one node has followed the metadata.
     *
     * @param id the node's
     * @param behind how many changes it lacks; empty if the controller does not hear from it
     */
    public record Follower(int id, OptionalLong behind) {}

    private static final DescribeQuorumRequest DESCRIBE =
            new DescribeQuorumRequest(List.of(new DescribeQuorumRequest.TopicData(
                    "__cluster_metadata", List.of(new DescribeQuorumRequest.PartitionData(0)))));

    private final AdminCalls calls;

    VoterAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** It waits for a controller, until the timeout. */
    public CompletableFuture<Quorum> describe() {
        String task = "describe the quorum";
        return calls.run(
                task,
                () -> calls.askController(Apis.DESCRIBE_QUORUM, DESCRIBE).thenApply(response -> {
                    ClientErrors.check(response.errorCode(), response.errorMessage(), task);
                    DescribeQuorumResponse.PartitionData quorum =
                            response.topics().get(0).partitions().get(0);
                    ClientErrors.check(quorum.errorCode(), quorum.errorMessage(), task);
                    return new Quorum(
                            quorum.leaderId(),
                            quorum.leaderEpoch(),
                            followers(quorum.currentVoters(), quorum),
                            followers(quorum.observers(), quorum));
                }));
    }

    /** Makes a running node a voter. */
    public CompletableFuture<Void> add(int nodeId) {
        String task = "make node " + nodeId + " a voter";
        return calls.run(
                task,
                () -> calls.change(
                                Apis.ADD_RAFT_VOTER,
                                new AddRaftVoterRequest(
                                        null, calls.nodesTimeoutMillis(), nodeId, Message.NO_UUID, List.of(), true))
                        .thenAccept(response ->
                                AdminCalls.checkChange(response.errorCode(), response.errorMessage(), task)));
    }

    /** Takes a node's vote away. It goes on serving its partitions. */
    public CompletableFuture<Void> remove(int nodeId) {
        String task = "take the vote of node " + nodeId;
        return calls.run(
                task,
                () -> calls.change(Apis.REMOVE_RAFT_VOTER, new RemoveRaftVoterRequest(null, nodeId, Message.NO_UUID))
                        .thenAccept(response ->
                                AdminCalls.checkChange(response.errorCode(), response.errorMessage(), task)));
    }

    private static List<Follower> followers(List<ReplicaState> nodes, DescribeQuorumResponse.PartitionData quorum) {
        return nodes.stream()
                .map(node -> new Follower(
                        node.replicaId(),
                        node.logEndOffset() < 0
                                ? OptionalLong.empty()
                                : OptionalLong.of(Math.max(0, quorum.highWatermark() - node.logEndOffset()))))
                .sorted(Comparator.comparingInt(Follower::id))
                .toList();
    }
}
