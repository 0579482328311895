package io.tideline.cli.node;

import io.tideline.cli.admin.ClusterConnection;
import io.tideline.cli.admin.CommandFailure;
import io.tideline.metadata.image.NodeState.Duty;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterNodeResponse;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeNodesRequest;
import io.tideline.protocol.message.DescribeNodesResponse;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import java.util.List;

/** The requests behind {@code tideline node}. */
record NodeCalls(ClusterConnection cluster) {
    private static final byte BROKER = 4;
    private static final String EVERY_NODE = "";
    private static final byte SET = 0;

    DescribeNodesResponse describe(boolean includeRetired) {
        return cluster.read(Apis.DESCRIBE_NODES, new DescribeNodesRequest(includeRetired));
    }

    void assign(int nodeId, Duty duty) {
        AlterNodeResponse response = cluster.call(Apis.ALTER_NODE, new AlterNodeRequest(nodeId, duty.name()));
        CommandFailure.check(response.errorCode(), response.errorMessage());
    }

    void setBalancing(boolean on) {
        AlterableConfig setting = new AlterableConfig(LiveKey.REPLICA_REBALANCE, SET, Boolean.toString(on));
        AlterConfigsResource everyNode = new AlterConfigsResource(BROKER, EVERY_NODE, List.of(setting));
        cluster.call(Apis.INCREMENTAL_ALTER_CONFIGS, new IncrementalAlterConfigsRequest(List.of(everyNode), false))
                .responses()
                .forEach(response -> CommandFailure.check(response.errorCode(), response.errorMessage()));
    }
}
