package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.controller.MetadataLog;
import io.tideline.metadata.controller.Registration;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import io.tideline.protocol.replica.IsrProposal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Times the production controller on a large cluster, with a log that commits at once. Each entry is encoded, decoded and
 * applied to a second image too, as another node would. {@code bin/simulate scale} runs it.
 */
class ScaleBenchmark {
    private static final int NODES = 100;
    private static final int PARTITIONS_PER_TOPIC = 100;
    private static final int ISR_CHANGES = 2_000;
    private static final int ROUNDS = 15;

    @Test
    void aFailureAndAnIsrChangeCostNoMoreThanTheirSize() {
        Large small = new Large(2_000);
        Large large = new Large(200_000);

        // The first failure meets cold code, as it would in a controller that has never seen one.
        double coldMillis = large.fail(NODES);
        List<Double> smallMicros = new ArrayList<>();
        List<Double> largeMicros = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            smallMicros.add(small.changeIsrs());
            largeMicros.add(large.changeIsrs());
        }
        double warmMillis =
                median(IntStream.range(NODES - 5, NODES).mapToObj(large::fail).toList());
        double tickMillis = median(Stream.generate(() -> large.millisFor(large.controller::tick))
                .limit(ROUNDS)
                .toList());

        System.out.printf(
                "A node's failure among 200,000 partitions: %.0f ms the first time, then %.0f ms. A tick with six nodes down: %.1f ms.%nOne ISR change: %.1f us among 2,000 partitions, %.1f us among 200,000.%n",
                coldMillis, warmMillis, tickMillis, median(smallMicros), median(largeMicros));
        double sharingMillis = large.slowestTickAfter(() -> large.register(NODES + 1));
        double drainingMillis = large.slowestTickAfter(
                () -> large.controller.alterNode(new AlterNodeRequest(2, NodeState.Duty.DECOMMISSIONING.name())));
        System.out.printf(
                "The slowest tick: %.0f ms after a node is added, %.0f ms after one is decommissioned.%n",
                sharingMillis, drainingMillis);
        assertThat(List.of(coldMillis, warmMillis, sharingMillis, drainingMillis))
                .allMatch(millis -> millis < 1_000);
        assertThat(median(largeMicros)).isLessThan(2 * median(smallMicros));
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    private static final class Large implements MetadataLog {
        private final Random random = new Random(1);
        private final Queue<Runnable> commits = new ArrayDeque<>();
        private ClusterImage image = ClusterImage.empty(RaftStandIn.CLUSTER_ID);
        private ClusterImage elsewhere = image;
        private final Controller controller =
                Controller.start(this, Set.of(1), ControllerSettings.ON, Duration.ofHours(1), random);
        private final List<Topic> topics;

        Large(int partitions) {
            for (int node = 1; node <= NODES; node++) {
                register(node);
                commit();
            }
            for (int topic = 0; topic < partitions / PARTITIONS_PER_TOPIC; topic++) {
                controller.createTopics(new CreateRequest(
                        Ids.random(random),
                        List.of(TopicSpec.of("topic-" + topic, PARTITIONS_PER_TOPIC, 3)),
                        new TopicDefaults(1, OptionalInt.empty(), OptionalInt.empty()),
                        false));
                commit();
            }
            assertThat(elsewhere.partitionCount()).isEqualTo(partitions);
            topics = List.copyOf(image.topics());
        }

        void register(int node) {
            UUID incarnation = Ids.random(random);
            Endpoint nowhere = new Endpoint("simulated", node);
            controller.register(
                    new Registration(
                            node,
                            RaftStandIn.CLUSTER_ID,
                            incarnation,
                            FolderHistory.NEW.started(incarnation),
                            false,
                            Map.of(),
                            nowhere,
                            "",
                            new RunningRelease(Host.NEW_RELEASE, 0),
                            Capacity.UNKNOWN),
                    Optional.empty());
        }

        /** Of those in which moves are planned. They are then cancelled, as no replica here catches up. */
        double slowestTickAfter(Runnable event) {
            millisFor(event);
            double slowest = IntStream.range(0, 30)
                    .mapToDouble(tick -> millisFor(controller::tick))
                    .max()
                    .orElseThrow();
            List<ReassignableTopic> moving = image.imbalanced().stream()
                    .filter(id -> partition(id).isMoving())
                    .map(id -> new ReassignableTopic(
                            image.topic(id.topicId()).orElseThrow().name(),
                            List.of(new ReassignablePartition(id.index(), null))))
                    .toList();
            assertThat(moving).isNotEmpty();
            millisFor(() ->
                    controller.alterPartitionReassignments(new AlterPartitionReassignmentsRequest(0, true, moving)));
            return slowest;
        }

        /** The fencing with its elections, and then the leaders' proposals to drop the node from every ISR. */
        double fail(int node) {
            double millis = millisFor(() -> {
                controller.fence(node, epochOf(node), FenceCause.FENCE_CAUSE_REFUSED);
                commit();
                image.load(node).replicas().stream()
                        .filter(id -> partition(id).isr().contains(node)
                                && partition(id).leader() != PartitionMetadata.NO_LEADER)
                        .collect(Collectors.groupingBy(id -> partition(id).leader()))
                        .forEach((leader, ids) -> controller.proposeIsr(
                                leader,
                                epochOf(leader),
                                ids.stream()
                                        .map(id -> proposal(
                                                id,
                                                partition(id).isr().stream()
                                                        .filter(other -> other != node)
                                                        .toList()))
                                        .toList()));
            });
            assertThat(elsewhere.load(node).leading()).isZero();
            return millis;
        }

        /** Microseconds for each change. Partitions are drawn at random, and lose a member or regain it. */
        double changeIsrs() {
            int changed = 0;
            double millis = 0;
            while (changed < ISR_CHANGES) {
                PartitionId id = new PartitionId(
                        topics.get(random.nextInt(topics.size())).id(), random.nextInt(PARTITIONS_PER_TOPIC));
                PartitionMetadata was = partition(id);
                if (was.replicas().stream().allMatch(image::isLive)) {
                    IsrProposal proposal =
                            proposal(id, was.isr().size() == 3 ? was.replicas().subList(0, 2) : was.replicas());
                    millis += millisFor(
                            () -> controller.proposeIsr(was.leader(), epochOf(was.leader()), List.of(proposal)));
                    assertThat(elsewhere.partition(id).orElseThrow().isr()).hasSameElementsAs(proposal.isr());
                    changed++;
                }
            }
            return 1_000 * millis / changed;
        }

        double millisFor(Runnable step) {
            long start = System.nanoTime();
            step.run();
            commit();
            return (System.nanoTime() - start) / 1e6;
        }

        @Override
        public ClusterImage image() {
            return image;
        }

        @Override
        public void append(MetadataEntry entry, Consumer<Boolean> whenKnown) {
            commits.add(() -> {
                image = image.apply(entry).orElseThrow().image();
                try {
                    elsewhere = elsewhere
                            .apply(MetadataEntry.parseFrom(entry.toByteArray()))
                            .orElseThrow()
                            .image();
                } catch (IOException impossible) {
                    throw new AssertionError(impossible);
                }
                whenKnown.accept(true);
            });
        }

        private IsrProposal proposal(PartitionId id, List<Integer> isr) {
            PartitionMetadata now = partition(id);
            return new IsrProposal(
                    id,
                    now.leaderEpoch(),
                    now.version(),
                    isr,
                    isr.stream()
                            .filter(node -> !now.isr().contains(node))
                            .collect(Collectors.toMap(node -> node, this::epochOf)));
        }

        private PartitionMetadata partition(PartitionId id) {
            return image.partition(id).orElseThrow();
        }

        private long epochOf(int node) {
            return image.node(node).orElseThrow().epoch();
        }

        private void commit() {
            while (!commits.isEmpty()) {
                commits.remove().run();
            }
        }
    }
}
