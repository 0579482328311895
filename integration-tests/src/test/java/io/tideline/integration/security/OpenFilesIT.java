package io.tideline.integration.security;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.ForwardingDistribution;
import io.tideline.harness.cluster.NodeLayout;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ProduceResponseData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/** A node that may open 4,096 files, and more idle connections than that. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
@EnabledOnOs(value = OS.LINUX, disabledReason = "Needs several loopback addresses")
@Slow
class OpenFilesIT {
    private final List<Socket> idle = new ArrayList<>();

    @AfterEach
    void disperse() throws IOException {
        for (Socket socket : idle) {
            socket.close();
        }
    }

    @Test
    void idleConnectionsLeaveDescriptorsForSegmentsAndOneAddressLeavesRoomForOthers(Workspace workspace)
            throws IOException {
        Cluster cluster = Cluster.start(
                new FewFiles(new TidelineDistribution()),
                ClusterSpec.ofNodes(1).with("max.connections", 10_000),
                workspace);
        ClusterNode node = cluster.node(1);
        RawPartition orders = RawPartition.create(cluster, Requests.topic("orders", 1, 1));

        crowd(node, node.layout().ports().client(), "127.0.0.2", 4_200);
        try (WireConnection producer = node.connect()) {
            write(producer, orders);
            crowd(node, node.layout().ports().client(), "127.0.0.3", 1_500);
            crowd(node, node.layout().ports().monitoring(), "127.0.0.3", 2_000);
            waitFor("the node to be full")
                    .until(() -> TidelineDistribution.metric(node, "tideline_listener_connections") == 2_560);

            // More than a node keeps in memory, so segments have to be written.
            for (int megabytes = 0; megabytes < 80; megabytes++) {
                write(producer, orders);
            }
        }

        cluster.requireNoCrash();
        assertThat(node.process().openFiles()).isLessThan(4_096 - 1_024);
        assertThat(TidelineDistribution.metric(node, "tideline_listener_connections_limit"))
                .isEqualTo(2_560);
        assertThat(node.process().output())
                .anyMatch(line -> line.contains("WARN") && line.contains("not the 10000 of 'max.connections'"));
    }

    private void crowd(ClusterNode node, int port, String from, int count) throws IOException {
        for (int made = 0; made < count; made++) {
            idle.add(new Socket(node.layout().host(), port, InetAddress.getByName(from), 0));
        }
    }

    private static void write(WireConnection producer, RawPartition partition) {
        ProduceResponseData response = producer.call(
                partition.produceRequest(RawPartition.ACKS_ALL, Batches.batch("x".repeat(1_000_000))),
                RawPartition.PRODUCE_VERSION,
                ProduceResponseData.class);
        assertThat(RawPartition.only(response).errorCode()).isZero();
    }

    private static final class FewFiles extends ForwardingDistribution {
        FewFiles(Distribution tideline) {
            super(tideline);
        }

        @Override
        public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
            return Stream.concat(
                            Stream.of("sh", "-c", "ulimit -n 4096 && exec \"$@\"", "sh"),
                            super.command(node, nodeFile, workspace).stream())
                    .toList();
        }
    }
}
