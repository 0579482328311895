package io.tideline.broker.api.cluster;

import io.tideline.broker.access.Guard;
import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.ForwardingHandler;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.Apis;

/** The APIs by which an operator runs nodes, leaders, replicas, voters and upgrades. */
public final class ClusterApis {
    private ClusterApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        NodeConfig config = node.config();
        ReassignmentHandlers moves = new ReassignmentHandlers(node::image, node.control());
        NodeHandlers nodes = new NodeHandlers(node::image, node.control(), config.switches());
        UpgradeHandlers upgrades = new UpgradeHandlers(node::image, node.control(), config.upgradeFinalizeDelay());
        VoterHandlers voters = new VoterHandlers(node.control());
        apis.serve(
                        Apis.DESCRIBE_CLUSTER,
                        ClusterGuards::describe,
                        new DescribeClusterHandler(node::image, node.cluster()))
                .serve(Apis.ELECT_LEADERS, ClusterGuards::elect, new ElectLeadersHandler(node::image, node.control()))
                .serve(
                        Apis.ALTER_PARTITION_REASSIGNMENTS,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.ALTER_PARTITION_REASSIGNMENTS::refuse),
                        moves::alter)
                .serve(Apis.LIST_PARTITION_REASSIGNMENTS, ClusterGuards::listMoves, moves::list)
                .serve(
                        Apis.ALTER_REPLICA_LOG_DIRS,
                        ClusterGuards::alterFolders,
                        new AlterReplicaLogDirsHandler(config.dataFolder()))
                .serve(
                        Apis.DESCRIBE_LOG_DIRS,
                        ClusterGuards::describeFolders,
                        new DescribeLogDirsHandler(node.metadata(), node.shard(), config.dataFolder()))
                .serve(Apis.UNREGISTER_BROKER, ClusterGuards::unregister, nodes::unregister)
                .serve(
                        Apis.ALTER_NODE,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.ALTER_NODE::refuse),
                        new ForwardingHandler<>(node.control(), AdminCalls.ALTER_NODE))
                .serve(Apis.DESCRIBE_NODES, ClusterGuards::describeNodes, nodes::describe)
                .serve(
                        Apis.DESCRIBE_UPGRADE,
                        Guard.onCluster(AclOperation.DESCRIBE, UpgradeHandlers::undescribed),
                        upgrades::describe)
                .serve(
                        Apis.ALTER_UPGRADE,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.ALTER_UPGRADE::refuse),
                        upgrades::alter)
                .serve(Apis.DESCRIBE_QUORUM, ClusterGuards::describeQuorum, voters::describe)
                .serve(
                        Apis.ADD_RAFT_VOTER,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.ADD_RAFT_VOTER::refuse),
                        voters::add)
                .serve(
                        Apis.REMOVE_RAFT_VOTER,
                        Guard.onCluster(AclOperation.ALTER, AdminCalls.REMOVE_RAFT_VOTER::refuse),
                        new ForwardingHandler<>(node.control(), AdminCalls.REMOVE_RAFT_VOTER));
    }
}
