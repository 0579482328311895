package io.tideline.integration.conformance.group;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/** A node with the heap of a 512 MiB container, and as many idle connections as it takes. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It is about Tideline's limits")
@EnabledOnOs(value = OS.LINUX, disabledReason = "Needs several loopback addresses")
@Slow
class SmallHeapIT {
    private static final String SMALL = "-Xmx128m -XX:MaxDirectMemorySize=256m -XX:TieredStopAtLevel=1";

    /** The heap for requests has room for three joins with this much. */
    private static final int METADATA_BYTES = 500_000;

    private final List<Socket> idle = new ArrayList<>();

    @AfterEach
    void disperse() throws IOException {
        for (Socket socket : idle) {
            socket.close();
        }
    }

    @Test
    void fullNodeServesNewcomersAndARebalanceWhoseJoinsDoNotFitTogether(Workspace workspace) throws IOException {
        Cluster cluster = Cluster.start(new TidelineDistribution(SMALL), ClusterSpec.ofNodes(1), workspace);
        ClusterNode node = cluster.node(1);
        double limit = TidelineDistribution.metric(node, "tideline_listener_connections_limit");
        assertThat(limit).isLessThanOrEqualTo(2_048);
        for (int made = 0; made < limit; made++) {
            InetAddress pod = InetAddress.getByName("127.0.0." + (2 + made % 4));
            idle.add(new Socket(node.layout().host(), node.layout().ports().client(), pod, 0));
        }
        waitFor("the node to be full")
                .until(() -> TidelineDistribution.metric(node, "tideline_listener_connections") == limit);

        RawPartition orders = RawPartition.create(cluster, Requests.topic("orders", 1, 1));
        assertThat(Batches.values(orders.fetch(orders.append(Batches.batch("first")))))
                .containsExactly("first");

        RawGroup group = RawGroup.fresh(cluster);
        RawMember leader = new RawMember(group).settle();
        List<Pending<JoinGroupResponseData>> joins = Stream.generate(() -> new RawMember(group)
                        .withMetadata(new byte[METADATA_BYTES])
                        .startJoin())
                .limit(8)
                .toList();
        waitFor("all to have joined").until(() -> group.memberIds().size() == 9);
        assertThat(leader.join().members()).hasSize(9);
        assertThat(joins).allMatch(join -> join.reply().errorCode() == 0);

        cluster.requireNoCrash();
        waitFor("the heap to be given back")
                .until(() -> TidelineDistribution.metric(node, "tideline_listener_request_heap_bytes") == 0);
    }
}
