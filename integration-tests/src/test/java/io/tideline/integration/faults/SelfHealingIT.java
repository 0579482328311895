package io.tideline.integration.faults;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.fault.Fault;
import io.tideline.harness.fault.Round;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TidelineOnly;
import java.util.Random;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults that only a real kernel can show. {@code bin/faults} mixes these with all the others. */
@TidelineOnly("Kafka needs an operator for most of these")
class SelfHealingIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(Round.CLUSTER);

    @ParameterizedTest
    @EnumSource(names = {"HUNG_DISK", "ISOLATION", "WIPE", "FULL_DISK_EVERYWHERE"})
    void faultOnTheControllerLosesNothingAndHealsWithNoOperator(Fault fault, Cluster cluster) {
        try (Round round = new Round(cluster, Names.fresh("round"), new Random(1))) {
            round.endure(fault, cluster.controller());

            round.finish().assertIntact();
        }
    }
}
