package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.bootstrap.QuorumRecovery;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.admin.RaftVoterEndpoint;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.DuplicateVoterException;
import org.apache.kafka.common.errors.VoterNotFoundException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** Changes of the voters through Kafka's admin client, and recovery from their loss, with records in the partitions. */
class VoterTest {
    private static final Set<RaftVoterEndpoint> ANYWHERE = Set.of(new RaftVoterEndpoint("CONTROLLER", "127.0.0.1", 1));

    @TidelineTest(voters = 1)
    @Test
    void kafkasAdminGrowsTheQuorumAndRemovesItsFounder(TestCluster cluster) throws Exception {
        try (Workload workload = new Workload(cluster, 3);
                Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            workload.write();
            admin.addRaftVoter(2, Uuid.randomUuid(), ANYWHERE).all().get();
            admin.addRaftVoter(3, Uuid.randomUuid(), ANYWHERE).all().get();
            admin.removeRaftVoter(1, Uuid.randomUuid()).all().get();

            QuorumInfo quorum = admin.describeMetadataQuorum().quorumInfo().get();
            assertThat(quorum.leaderId()).isEqualTo(cluster.controller()).isNotEqualTo(1);
            assertThat(quorum.leaderEpoch()).isGreaterThan(1);
            assertThat(quorum.voters())
                    .extracting(QuorumInfo.ReplicaState::replicaId)
                    .containsExactly(2, 3);
            assertThat(quorum.nodes()).containsOnlyKeys(2, 3);
            assertThat(quorum.observers()).singleElement().satisfies(founder -> {
                assertThat(founder.replicaId()).isEqualTo(1);
                assertThat(founder.logEndOffset()).isBetween(1L, quorum.highWatermark());
                assertThat(founder.lastCaughtUpTimestamp()).isPresent();
            });
            assertThatThrownBy(
                            admin.addRaftVoter(2, Uuid.randomUuid(), ANYWHERE).all()::get)
                    .hasCauseInstanceOf(DuplicateVoterException.class);
            assertThatThrownBy(admin.removeRaftVoter(1, Uuid.randomUuid()).all()::get)
                    .hasCauseInstanceOf(VoterNotFoundException.class);
            workload.healAndCheck();
        }
    }

    @TidelineTest
    @Test
    void recoveryFromAVoterThatFellBehindKeepsWhatTheOthersAcknowledged(TestCluster cluster) throws IOException {
        try (Workload workload = new Workload(cluster, 3)) {
            workload.write();
            cluster.kill(1);
            cluster.createTopic("forgotten", 1, 2, Map.of());
            try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", cluster.bootstrapServers()),
                    new StringSerializer(),
                    new StringSerializer())) {
                assertThat(producer.send(new ProducerRecord<>("forgotten", "only copy")))
                        .succeedsWithin(TIMEOUT);
            }
            workload.write();
            cluster.kill(2, 3);

            try (QuorumRecovery recovery = QuorumRecovery.open(cluster.dataFolder(1), 1)) {
                recovery.perform();
            }
            // Two old voters are a majority of the old quorum.
            cluster.restart(1);
            assertThat(cluster.controller()).isEqualTo(1);
            cluster.restart(2, 3);

            workload.healAndCheck();
            assertThat(cluster.controller()).isEqualTo(1);
            cluster.stop(2);
            assertThat(cluster.dataFolder(2).resolve("quorum.replaced-1/founding"))
                    .exists();
            try (Stream<Path> files = Files.walk(cluster.dataFolder(2).resolve("topics/forgotten"))) {
                assertThat(files.filter(file -> file.toString().endsWith(".log")))
                        .singleElement()
                        .satisfies(log -> assertThat(log)
                                .content(StandardCharsets.ISO_8859_1)
                                .contains("only copy"));
            }
        }
    }
}
