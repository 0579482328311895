package io.tideline.integration.clients.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Members.Member;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.TextRecords;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AssignorsIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private final String topic = Names.fresh("shared");

    @AutoClose
    private Members members;

    @BeforeEach
    void createTopic(Cluster cluster) {
        cluster.topics().create(Requests.topic(topic, 10, 3));
        members = new Members(cluster, RawGroup.fresh(cluster).id());
    }

    @Test
    void rangeGivesEachMemberARunOfPartitionsAndEachRecordIsReadOnce(Cluster cluster) {
        Member a = add("a", RangeAssignor.class);
        Member b = add("b", RangeAssignor.class);
        Member c = add("c", RangeAssignor.class);

        members.awaitSharing(10, a, b, c);

        assertThat(a.partitions()).containsExactly(0, 1, 2, 3);
        assertThat(b.partitions()).containsExactly(4, 5, 6);
        assertThat(c.partitions()).containsExactly(7, 8, 9);

        TextRecords.spread(cluster, topic, "x");
        members.pollUntil(
                "ten records",
                () -> a.values().size() + b.values().size() + c.values().size() >= 10);
        assertThat(a.values()).containsExactlyInAnyOrder("x@0", "x@1", "x@2", "x@3");
        assertThat(b.values()).containsExactlyInAnyOrder("x@4", "x@5", "x@6");
        assertThat(c.values()).containsExactlyInAnyOrder("x@7", "x@8", "x@9");
    }

    @Test
    void roundRobinDealsPartitionsOutInTurn() {
        Member a = add("a", RoundRobinAssignor.class);
        Member b = add("b", RoundRobinAssignor.class);
        Member c = add("c", RoundRobinAssignor.class);

        members.awaitSharing(10, a, b, c);

        assertThat(a.partitions()).containsExactly(0, 3, 6, 9);
        assertThat(b.partitions()).containsExactly(1, 4, 7);
        assertThat(c.partitions()).containsExactly(2, 5, 8);
    }

    @Test
    void cooperativeMemberGivesUpOnlyThePartitionsThatMove() {
        Member a = add("a", CooperativeStickyAssignor.class);
        members.awaitSharing(10, a);

        Member b = add("b", CooperativeStickyAssignor.class);
        members.awaitSharing(10, a, b);
        List<Integer> moved = b.partitions();
        assertThat(a.revoked()).hasSize(5).hasSameElementsAs(moved);

        b.close();
        members.awaitSharing(10, a);
        assertThat(a.revoked()).containsExactlyInAnyOrderElementsOf(moved);
    }

    private Member add(String name, Class<? extends ConsumerPartitionAssignor> assignor) {
        return members.add(
                name, topic, Map.of(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, assignor.getName()));
    }
}
