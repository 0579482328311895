package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random requests, with entries lost, committed late and split, and controllers replaced at any point. */
class RandomHistoryTest {
    private static final int NODES = 5;

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyCommittedImageIsSafeAndTheLastIsSettled(int seed) {
        Random random = new Random(seed);
        Cluster cluster = Cluster.of(NODES, 200);
        List<MetadataEntry> strays = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            request(cluster, random);
            while (!cluster.log.isIdle() && random.nextInt(5) > 0) {
                disturbOrCommit(cluster, random, strays);
            }
        }
        cluster.log.commitAll();

        ClusterImage image = ClusterImage.empty(Cluster.ID);
        for (MetadataEntry entry : cluster.log.committed()) {
            ImageChange change = image.apply(entry).orElseThrow();
            assertSafe(image, change);
            image = change.image();
        }
        assertSettled(image);
        assertSurvivesASnapshot(image);
    }

    private static void request(Cluster cluster, Random random) {
        int node = 1 + random.nextInt(NODES);
        String name = "topic" + random.nextInt(4);
        switch (random.nextInt(9)) {
            case 0 -> cluster.controller.fence(node, cluster.epochOf(node), FenceCause.FENCE_CAUSE_SILENT);
            case 1, 2 -> cluster.controller.register(cluster.newProcess(node), Optional.empty());
            case 3 ->
                cluster.controller.createTopics(cluster.creation(TopicSpec.of(name, 6, 1 + random.nextInt(NODES))));
            case 4 -> cluster.controller.deleteTopics(new DeleteRequest(cluster.newId(), List.of(name), List.of()));
            case 5 ->
                cluster.controller.createPartitions(cluster.growth(NewPartitions.upTo(name, 6 + random.nextInt(12))));
            default -> cluster.image().topic(name).ifPresent(topic -> propose(cluster, random, topic));
        }
    }

    private static void propose(Cluster cluster, Random random, Topic topic) {
        PartitionId id =
                new PartitionId(topic.id(), random.nextInt(topic.partitions().size()));
        PartitionMetadata now = cluster.partition(id);
        Integer[] isr =
                now.replicas().stream().filter(node -> random.nextInt(5) > 0).toArray(Integer[]::new);
        cluster.controller.proposeIsr(now.leader(), now.leaderNodeEpoch(), List.of(cluster.proposal(id, isr)));
    }

    private static void disturbOrCommit(Cluster cluster, Random random, List<MetadataEntry> strays) {
        FakeLog.Offer offer = cluster.log.intercept();
        switch (random.nextInt(12)) {
            case 0 -> {
                strays.add(offer.entry());
                offer.whenKnown().accept(false);
            }
            case 1 -> {
                strays.add(offer.entry());
                cluster.controller.resign();
                cluster.controller = cluster.newController();
            }
            default -> {
                // Raft commits a stray entry, if at all, ahead of the one that was offered after it.
                strays.stream().filter(stray -> random.nextBoolean()).forEach(cluster.log::apply);
                strays.clear();
                cluster.log.commit(offer);
            }
        }
    }

    private static void assertSafe(ClusterImage before, ImageChange change) {
        for (Topic topic : change.image().topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionId id = new PartitionId(topic.id(), index);
                PartitionMetadata now = topic.partitions().get(index);
                PartitionMetadata was = before.partition(id).orElse(null);
                assertThat(change.partitions().contains(id)).isEqualTo(!now.equals(was));
                if (!now.equals(was)) {
                    assertThat(now.isr())
                            .hasSizeGreaterThanOrEqualTo(minimumOf(topic))
                            .isSubsetOf(now.replicas());
                    assertThat(now.leader() == PartitionMetadata.NO_LEADER
                                    || now.isr().contains(now.leader()))
                            .isTrue();
                }
                if (was != null && was.leaderNodeEpoch() != now.leaderNodeEpoch()) {
                    assertThat(now.leaderEpoch()).isGreaterThan(was.leaderEpoch());
                }
            }
        }
    }

    private static void assertSettled(ClusterImage image) {
        for (Topic topic : image.topics()) {
            for (PartitionMetadata partition : topic.partitions()) {
                long live = partition.isr().stream().filter(image::isLive).count();
                assertThat(image.isLive(partition.leader(), partition.leaderNodeEpoch()))
                        .isEqualTo(live > 0);
            }
        }
    }

    private static void assertSurvivesASnapshot(ClusterImage image) {
        ClusterImage restored = ClusterImage.blank(image.clusterId(), image.version());
        List<MetadataRecord> records = recordsOf(image);
        for (MetadataRecord record : records) {
            restored = restored.with(record);
        }
        assertThat(records).hasSize((int) image.recordCount()).isEqualTo(recordsOf(restored));
        assertThat(image.partitionCount()).isEqualTo(restored.partitionCount());
        for (NodeInfo node : image.nodes()) {
            NodeLoad kept = image.load(node.id());
            NodeLoad counted = restored.load(node.id());
            assertThat(List.of(kept.replicas(), kept.leading(), kept.preferred()))
                    .isEqualTo(List.of(counted.replicas(), counted.leading(), counted.preferred()));
        }
    }

    private static List<MetadataRecord> recordsOf(ClusterImage image) {
        List<MetadataRecord> records = new ArrayList<>();
        image.records().forEachRemaining(records::add);
        return records;
    }

    private static int minimumOf(Topic topic) {
        return topic.config().minInSyncReplicas(topic.summary().replicas(), Map.of());
    }
}
