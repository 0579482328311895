package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.AlterUpgradeResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.version.ClusterVersion;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UpgradeTest {
    private static final long DELAY_MILLIS = Cluster.FINALIZE_DELAY.toMillis();

    private final Cluster cluster = new Cluster(Set.of(1, 2, 3), 1 << 20);

    @Test
    void newClusterStartsAtTheNewestVersionAndRecordsEachRelease() {
        IntStream.of(1, 2, 3).forEach(cluster::start);

        assertThat(version()).isEqualTo(ClusterVersion.NEWEST);
        assertThat(cluster.image().nodes()).extracting(NodeInfo::release).containsOnly(Cluster.NEW_RELEASE);
        assertThat(cluster.image().access().secret()).isNotEmpty();
    }

    @Test
    void upgradeIsFinalizedOnceTheLastNodeHasRunTheNewReleaseForTheDelay() {
        startOnTheOldRelease();
        upgrade(1, 2);
        cluster.pass(2 * DELAY_MILLIS);
        upgrade(3);

        cluster.pass(DELAY_MILLIS - Controller.TICK_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.V1);
        assertThat(cluster.image().nodes()).extracting(NodeInfo::release).containsOnlyNulls();
        List<Long> epochs =
                cluster.image().nodes().stream().map(NodeInfo::epoch).toList();

        cluster.pass(Controller.TICK_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.NEWEST);
        assertThat(cluster.image().nodes()).extracting(NodeInfo::release).containsOnly(Cluster.NEW_RELEASE);
        assertThat(cluster.image().nodes()).extracting(NodeInfo::epoch).isEqualTo(epochs);
    }

    @Test
    void newControllerWaitsToHearFromEveryNodeAndCountsTheTimeThatTheyHaveRun() {
        startOnTheOldRelease();
        List<Registration> processes = upgrade(1, 2, 3);

        cluster.replaceController();
        cluster.register(havingRun(processes.get(0), DELAY_MILLIS));
        assertThat(ask("FINALIZE").errorMessage())
                .isEqualTo("Cannot finalize the upgrade: nodes 2 and 3 have yet to name their releases.");

        processes.forEach(process -> cluster.register(havingRun(process, DELAY_MILLIS)));
        cluster.pass(Controller.TICK_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.NEWEST);
    }

    @Test
    void finalizingIsRefusedWithTheNodesThatAreOldOrDown() {
        startOnTheOldRelease();
        upgrade(1);
        cluster.fence(1);

        assertThat(ask("FINALIZE"))
                .isEqualTo(new AlterUpgradeResponse(
                        ErrorCode.FEATURE_UPDATE_FAILED.code(),
                        "Cannot finalize the upgrade: nodes 2 and 3 have yet to be upgraded, and node 1 is down."));
        assertThat(version()).isEqualTo(ClusterVersion.V1);
    }

    @Test
    void nodeThatHasGoneBackOrIsDownKeepsTheUpgradeOpen() {
        startOnTheOldRelease();
        upgrade(1, 2, 3);
        cluster.fence(3);
        cluster.pass(2 * DELAY_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.V1);

        cluster.releases.put(3, Release.UNNAMED);
        cluster.start(3);
        cluster.pass(2 * DELAY_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.V1);
    }

    @Test
    void voterThatHasNeverRegisteredKeepsTheUpgradeOpen() {
        cluster.releases.put(1, Release.UNNAMED);
        cluster.start(1);
        upgrade(1, 2);

        assertThat(ask("FINALIZE").errorMessage()).isEqualTo("Cannot finalize the upgrade: node 3 is down.");
    }

    @Test
    void holdOutlivesItsControllerAndEndsOnResume() {
        startOnTheOldRelease();
        assertThat(ask("HOLD").errorCode()).isZero();
        cluster.replaceController();
        upgrade(1, 2, 3);
        cluster.pass(2 * DELAY_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.V1);

        ask("RESUME");
        cluster.pass(Controller.TICK_MILLIS);
        assertThat(version()).isEqualTo(ClusterVersion.NEWEST);
    }

    @Test
    void finalizingOnRequestOverridesAHoldAndIsSafeToRepeat() {
        startOnTheOldRelease();
        upgrade(1, 2, 3);
        ask("HOLD");

        assertThat(ask("FINALIZE").errorCode()).isZero();
        assertThat(version()).isEqualTo(ClusterVersion.NEWEST);
        long finalized = cluster.image().version();
        assertThat(ask("FINALIZE").errorCode()).isZero();
        assertThat(cluster.image().version()).isEqualTo(finalized);
        assertThat(ask("UNDO").errorCode()).isEqualTo(ErrorCode.INVALID_REQUEST.code());
    }

    @Test
    void newFeatureIsRefusedWithTheNodesThatItWaitsFor() {
        startOnTheOldRelease();
        upgrade(1);
        cluster.create("orders", 1, 3);
        TopicSpec backfill =
                new TopicSpec("backfill", 1, 3, Map.of(), Map.of("retention.timestamp.type", "CreateTime"));
        AlterConfigsRequest change = new AlterConfigsRequest(
                List.of(new AlterConfigsRequest.AlterConfigsResource(
                        (byte) 2,
                        "orders",
                        List.of(new AlterConfigsRequest.AlterableConfig("retention.timestamp.type", "CreateTime")))),
                false);
        String waits = "The topic setting 'retention.timestamp.type' waits for the cluster's upgrade: ";

        assertThat(((TopicOutcome.Refused) cluster.create(backfill)).refusal().message())
                .isEqualTo(waits + "nodes 2 and 3 have yet to be upgraded.");
        upgrade(2, 3);
        assertThat(cluster.committed(cluster.controller.alterConfigs(change))
                        .responses()
                        .get(0)
                        .errorMessage())
                .isEqualTo(waits + "every node is upgraded, so run 'tideline cluster upgrade --finalize'.");
        assertThat(cluster.topic("orders").config().overrides()).isEmpty();

        ask("FINALIZE");
        assertThat(cluster.create(backfill)).isInstanceOf(TopicOutcome.Done.class);
        cluster.committed(cluster.controller.alterConfigs(change));
        assertThat(cluster.topic("orders").config().overrides()).containsKey("retention.timestamp.type");
    }

    @Test
    void nodeThatIsTooOldIsRefusedAndChangesNothing() {
        IntStream.of(1, 2, 3).forEach(cluster::start);
        long before = cluster.image().version();
        cluster.releases.put(3, Release.UNNAMED);

        assertThat(cluster.register(cluster.newProcess(3)))
                .isEqualTo(
                        new RegistrationResult(
                                RegistrationResult.Verdict.REFUSED,
                                "Node 3 runs Tideline 0.1.0, which is too old for a cluster at version 2: start it with Tideline 0.2.0 or later."));
        assertThat(cluster.image().version()).isEqualTo(before);
    }

    @Test
    void nodeThatHasSkippedAReleaseIsRefused() {
        startOnTheOldRelease();
        cluster.releases.put(3, new Release("0.3.0", 2, 3));

        assertThat(cluster.register(cluster.newProcess(3)).reason())
                .contains("0.3.0, which is too new for a cluster at version 1");
    }

    @Test
    void secretAndRemovedUsersComeWithTheNewVersionAndOutliveASnapshot() {
        startOnTheOldRelease();
        upgrade(1, 2, 3);
        addAndRemoveUser("early");
        assertThat(cluster.image().access().secret()).isEmpty();

        ask("FINALIZE");
        addAndRemoveUser("late");

        Access restored = RecoveredImage.of(cluster.image(), 1, 1).access();
        assertThat(restored.secret())
                .hasSize(32)
                .isEqualTo(cluster.image().access().secret());
        assertThat(restored.removedUsers()).containsExactly("late");
        assertThat(restored.records().count()).isEqualTo(restored.recordCount());
    }

    @Test
    void versionSurvivesARecoveryOfTheQuorum() {
        IntStream.of(1, 2, 3).forEach(cluster::start);

        assertThat(RecoveredImage.of(cluster.image(), 1, 1).clusterVersion()).isEqualTo(ClusterVersion.NEWEST);
    }

    @Test
    void recordThatAnOlderNodeCouldNotReadNeverReachesTheLog() {
        startOnTheOldRelease();
        ClusterImage before = cluster.image();
        MetadataRecord tooNew = MetadataRecord.newBuilder()
                .setNode(before.node(1)
                        .orElseThrow()
                        .running(Cluster.NEW_RELEASE, Capacity.UNKNOWN)
                        .encode())
                .build();

        assertThatThrownBy(() -> new CommitQueue(cluster.log, 1, 1 << 20).tell(image -> List.of(tooNew)))
                .hasMessageContaining("NodeRecord.release needs cluster version 2, and the cluster is at 1");
        cluster.log.commitAll();
        assertThat(cluster.image()).isSameAs(before);
    }

    private void addAndRemoveUser(String name) {
        cluster.committed(cluster.controller.alterUserScramCredentials(new AlterUserScramCredentialsRequest(
                List.of(),
                List.of(new AlterUserScramCredentialsRequest.ScramCredentialUpsertion(
                        name, (byte) 1, 4096, ByteBuffer.allocate(16), ByteBuffer.allocate(32))))));
        assertThat(cluster.image().access().users()).contains(name);
        cluster.committed(cluster.controller.alterUserScramCredentials(new AlterUserScramCredentialsRequest(
                List.of(new AlterUserScramCredentialsRequest.ScramCredentialDeletion(name, (byte) 1)), List.of())));
    }

    private void startOnTheOldRelease() {
        IntStream.of(1, 2, 3).forEach(node -> {
            cluster.releases.put(node, Release.UNNAMED);
            cluster.start(node);
        });
    }

    private List<Registration> upgrade(int... nodes) {
        IntStream.of(nodes).forEach(cluster.releases::remove);
        List<Registration> processes =
                IntStream.of(nodes).mapToObj(cluster::newProcess).toList();
        processes.forEach(cluster::register);
        return processes;
    }

    private AlterUpgradeResponse ask(String action) {
        return cluster.committed(cluster.controller.alterUpgrade(new AlterUpgradeRequest(action)));
    }

    private ClusterVersion version() {
        return cluster.image().clusterVersion();
    }

    private static Registration havingRun(Registration process, long millis) {
        return new Registration(
                process.nodeId(),
                process.clusterId(),
                process.incarnation(),
                process.history(),
                process.seated(),
                process.clientEndpoints(),
                process.peerEndpoint(),
                process.rack(),
                new RunningRelease(process.running().release(), millis),
                process.capacity());
    }

    @Test
    void settingsAndQuotasThatAnOlderNodeWouldIgnoreWaitForTheUpgrade() {
        startOnTheOldRelease();
        upgrade(1, 2, 3);
        AlterClientQuotasRequest quota = new AlterClientQuotasRequest(
                List.of(new AlterClientQuotasRequest.EntryData(
                        List.of(new AlterClientQuotasRequest.EntityData("ip", "::1")),
                        List.of(new AlterClientQuotasRequest.OpData("connection_creation_rate", 5, false)))),
                false);

        cluster.setOnEveryNode("message.max.bytes", "5");
        assertThat(cluster.image().settings().clusterDefaults()).isEmpty();
        assertThat(cluster.committed(cluster.controller.alterClientQuotas(quota))
                        .entries()
                        .get(0)
                        .errorMessage())
                .contains("waits for the cluster's upgrade");

        ask("FINALIZE");
        cluster.setOnEveryNode("message.max.bytes", "5");
        cluster.committed(cluster.controller.alterClientQuotas(quota));

        assertThat(cluster.image().settings().clusterDefaults()).containsEntry("max.message.bytes", "5");
        assertThat(cluster.image().access().quotaEntities()).containsExactly(QuotaEntity.ofAddress("0:0:0:0:0:0:0:1"));
    }
}
