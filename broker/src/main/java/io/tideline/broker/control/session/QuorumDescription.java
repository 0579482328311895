package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.FoundingRecord;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * The controller's answer to DescribeQuorum. Its offsets are metadata versions, which unlike Ratis's indexes mean the
 * same for a voter and for a node that only follows the image.
 */
public final class QuorumDescription {
    /** What Kafka calls its metadata log. */
    public static final String TOPIC = "__cluster_metadata";

    /** The only valid request. */
    public static final DescribeQuorumRequest REQUEST = new DescribeQuorumRequest(
            List.of(new DescribeQuorumRequest.TopicData(TOPIC, List.of(new DescribeQuorumRequest.PartitionData(0)))));

    private static final UUID NO_DISK = new UUID(0, 0);
    private static final long UNKNOWN = -1;

    private QuorumDescription() {}

    static DescribeQuorumResponse of(
            ControllerInfo controller,
            ClusterImage image,
            VoterSet voters,
            FoundingRecord bootstrap,
            Function<NodeInfo, Optional<NodeSession>> sessions) {
        Function<Integer, DescribeQuorumResponse.ReplicaState> progress = nodeId -> {
            boolean votes = voters.settled().contains(nodeId);
            // A voter that is not yet a member of the Raft group follows the image, but adds nothing to a majority.
            Optional<NodeSession> session =
                    image.node(nodeId).flatMap(sessions).filter(open -> !votes || !open.isSeatless());
            return new DescribeQuorumResponse.ReplicaState(
                    nodeId,
                    bootstrap.getFoundersList().stream()
                            .filter(voter -> votes && voter.getNodeId() == nodeId)
                            .map(voter -> Ids.decode(voter.getDiskId()))
                            .findAny()
                            .orElse(NO_DISK),
                    session.map(NodeSession::appliedVersion).orElse(UNKNOWN),
                    session.map(NodeSession::heardMillis).orElse(UNKNOWN),
                    session.map(NodeSession::caughtUpMillis).orElse(UNKNOWN));
        };
        DescribeQuorumResponse.PartitionData quorum = new DescribeQuorumResponse.PartitionData(
                0,
                ErrorCode.NONE.code(),
                null,
                controller.getNodeId(),
                (int) controller.getTerm(),
                image.version(),
                voters.settled().stream().map(progress).toList(),
                image.nodes().stream()
                        .map(NodeInfo::id)
                        .filter(nodeId -> !voters.settled().contains(nodeId))
                        .map(progress)
                        .toList());
        return new DescribeQuorumResponse(
                ErrorCode.NONE.code(),
                null,
                List.of(new DescribeQuorumResponse.TopicData(TOPIC, List.of(quorum))),
                voters.settled().stream()
                        .flatMap(nodeId -> image.node(nodeId).stream())
                        .map(QuorumDescription::describe)
                        .toList());
    }

    private static DescribeQuorumResponse.Node describe(NodeInfo voter) {
        Endpoint peer = voter.peerEndpoint();
        return new DescribeQuorumResponse.Node(
                voter.id(), List.of(new DescribeQuorumResponse.Listener("PEER", peer.host(), peer.port())));
    }
}
