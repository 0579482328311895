package io.tideline.integration.faults;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.fault.Fault;
import io.tideline.harness.fault.Round;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults that only a real kernel can show. {@code bin/faults} mixes these with all the others. */
@TidelineOnly("Kafka needs an operator for most of these")
@Slow
class SelfHealingIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(Round.CLUSTER);

    @ParameterizedTest
    @EnumSource(names = {"HUNG_DISK", "WIPE", "FULL_DISK_EVERYWHERE"})
    void faultOnTheControllerLosesNothingAndHealsWithNoOperator(Fault fault, Cluster cluster) {
        try (Round round = new Round(cluster, Names.fresh("round"), new Random(1))) {
            round.endure(fault, cluster.controller());

            round.finish(seen -> {}).assertIntact();
        }
    }

    @Test
    void isolatedControllerLosesNothingWithAGroupAndCleaningAtWork(Cluster cluster) {
        try (Round round = new Round(cluster, Names.fresh("round"), new Random(1))) {
            round.addWorkloads();

            round.endure(Fault.ISOLATION, cluster.controller());

            round.finish(seen -> {}).assertIntact();
        }
    }

    @Test
    void transfersStayWholeWhileTheirCoordinatorsAreKilledAndLosePower(Cluster cluster) {
        try (Round round = new Round(cluster, Names.fresh("round"), new Random(1))) {
            round.addTransfers();
            round.endure(Fault.KILL, cluster.topics().leader("__transaction_state", 0));
            round.endure(Fault.POWER_CUT, cluster.topics().leader("__transaction_state", 1));
            round.finish(seen -> {}).assertIntact();
        }
    }

    /** The election follows so closely that it mostly comes before the voters have looked at their free space. */
    @Test
    void votersThatFindNoRoomForTheirVotesStillElectAControllerThatDeletesATopic(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("kept"));
        ClusterNode controller = cluster.controller();
        List<ClusterNode> survivors = cluster.nodesOtherThan(controller);

        survivors.forEach(node -> cluster.diskOf(node).fill());
        controller.kill();

        cluster.awaitMembership();

        for (ClusterNode node : survivors) {
            waitFor(node + " to notice its full disk")
                    .until(() -> TidelineDistribution.metric(node, "tideline_disk_full") == 1);
        }
        RawPartition led = partition.on(cluster.topics().leader(partition.topic(), 0));
        assertThatError(led.produce(Batches.batch("refused")).errorCode()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
        assertThat(Batches.values(led.fetch(0))).containsExactly("kept");
        cluster.topics().delete(partition.topic());
    }
}
