package io.tideline.broker.api.cluster;

import static io.tideline.broker.access.AuthorizedSplit.each;
import static io.tideline.broker.access.AuthorizedSplit.only;
import static io.tideline.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.tideline.protocol.acl.AclOperation.ALTER;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.Rights;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.AlterReplicaLogDirsRequest;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirPartitionResult;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirTopicResult;
import io.tideline.protocol.message.DescribeClusterRequest;
import io.tideline.protocol.message.DescribeClusterResponse;
import io.tideline.protocol.message.DescribeLogDirsRequest;
import io.tideline.protocol.message.DescribeLogDirsResponse;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsResult;
import io.tideline.protocol.message.DescribeNodesRequest;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.ElectLeadersResponse.PartitionResult;
import io.tideline.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import io.tideline.protocol.message.ListPartitionReassignmentsRequest;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse;
import io.tideline.protocol.message.UnregisterBrokerRequest;
import io.tideline.protocol.message.UnregisterBrokerResponse;
import java.util.List;
import java.util.Objects;

/** The guards of the APIs that need a right on the cluster. Those who may alter it can give themselves any other right. */
public final class ClusterGuards {
    private static final short DENIED = CLUSTER_AUTHORIZATION_FAILED.code();
    private static final String NO_ALTER = Denials.message(ALTER, ResourceType.CLUSTER);
    private static final String NO_DESCRIBE = Denials.message(DESCRIBE, ResourceType.CLUSTER);

    private ClusterGuards() {}

    /** Every client needs the nodes' addresses, which Metadata gives too. */
    public static AuthorizationResult<DescribeClusterRequest, DescribeClusterResponse> describe(
            DescribeClusterRequest request, Rights rights) {
        return !request.includeClusterAuthorizedOperations()
                ? new AuthorizationResult.Open<>(request)
                : new AuthorizationResult.Amended<>(
                        request,
                        all -> new DescribeClusterResponse(
                                0,
                                all.errorCode(),
                                all.errorMessage(),
                                all.endpointType(),
                                all.clusterId(),
                                all.controllerId(),
                                all.brokers(),
                                rights.operationsOnCluster()));
    }

    public static AuthorizationResult<ElectLeadersRequest, ElectLeadersResponse> elect(
            ElectLeadersRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grantsOnCluster(ALTER),
                request,
                () -> new ElectLeadersResponse(
                        0,
                        DENIED,
                        each(
                                Objects.requireNonNullElse(
                                        request.topicPartitions(), List.<ElectLeadersRequest.TopicPartitions>of()),
                                topic -> new ReplicaElectionResult(
                                        topic.topic(),
                                        each(
                                                topic.partitions(),
                                                index -> new PartitionResult(index, DENIED, NO_ALTER))))));
    }

    public static AuthorizationResult<ListPartitionReassignmentsRequest, ListPartitionReassignmentsResponse> listMoves(
            ListPartitionReassignmentsRequest request, Rights rights) {
        if (!rights.grantsOnCluster(DESCRIBE)) {
            return new AuthorizationResult.Barred<>(
                    new ListPartitionReassignmentsResponse(0, DENIED, NO_DESCRIBE, List.of()));
        }
        return new AuthorizationResult.Amended<>(
                request,
                all -> new ListPartitionReassignmentsResponse(
                        0,
                        all.errorCode(),
                        all.errorMessage(),
                        only(all.topics(), topic -> rights.sees(topic.name()))));
    }

    public static AuthorizationResult<AlterReplicaLogDirsRequest, AlterReplicaLogDirsResponse> alterFolders(
            AlterReplicaLogDirsRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grantsOnCluster(ALTER),
                request,
                () -> new AlterReplicaLogDirsResponse(
                        0,
                        request.dirs().stream()
                                .flatMap(folder -> folder.topics().stream())
                                .map(topic -> new AlterReplicaLogDirTopicResult(
                                        topic.name(),
                                        each(
                                                topic.partitions(),
                                                index -> new AlterReplicaLogDirPartitionResult(index, DENIED))))
                                .toList()));
    }

    public static AuthorizationResult<DescribeLogDirsRequest, DescribeLogDirsResponse> describeFolders(
            DescribeLogDirsRequest request, Rights rights) {
        if (!rights.grantsOnCluster(DESCRIBE)) {
            return new AuthorizationResult.Barred<>(new DescribeLogDirsResponse(0, DENIED, List.of()));
        }
        return new AuthorizationResult.Amended<>(
                request,
                all -> new DescribeLogDirsResponse(
                        0,
                        all.errorCode(),
                        each(
                                all.results(),
                                folder -> new DescribeLogDirsResult(
                                        folder.errorCode(),
                                        folder.logDir(),
                                        only(folder.topics(), topic -> rights.sees(topic.name())),
                                        folder.totalBytes(),
                                        folder.usableBytes(),
                                        folder.isCordoned()))));
    }

    public static AuthorizationResult<UnregisterBrokerRequest, UnregisterBrokerResponse> unregister(
            UnregisterBrokerRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grantsOnCluster(ALTER), request, () -> new UnregisterBrokerResponse(0, DENIED, NO_ALTER));
    }

    public static AuthorizationResult<DescribeNodesRequest, DescribeNodesResponse> describeNodes(
            DescribeNodesRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grantsOnCluster(DESCRIBE),
                request,
                () -> DescribeNodesResponse.builder().errorCode(DENIED).build());
    }

    public static AuthorizationResult<DescribeQuorumRequest, DescribeQuorumResponse> describeQuorum(
            DescribeQuorumRequest request, Rights rights) {
        return AuthorizationResult.onlyIf(
                rights.grantsOnCluster(DESCRIBE),
                request,
                () -> new DescribeQuorumResponse(DENIED, NO_DESCRIBE, List.of(), List.of()));
    }
}
