package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeLoad;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A controller on a {@link FakeLog}, with the steps that stories are told in. Each step commits before it returns. */
final class Cluster {
    static final String ID = "8rTqZ0mVQm2kq1bq3cY7Hw";
    static final TopicDefaults DEFAULTS = new TopicDefaults(1, OptionalInt.empty(), OptionalInt.empty());

    static final Duration FINALIZE_DELAY = Duration.ofMinutes(1);
    static final Release NEW_RELEASE = Release.named("0.2.0");

    final FakeLog log = new FakeLog();
    final Map<Integer, String> racks = new HashMap<>();
    /** What each node's next process runs, if not the new release. */
    final Map<Integer, Release> releases = new HashMap<>();

    final Map<Integer, Capacity> capacities = new HashMap<>();

    Controller controller;

    private final Random random = new Random(1);
    private final Set<Integer> voters;
    private final int entryBytes;

    /** What the file of the next controller says. */
    ControllerSettings settings = ControllerSettings.ON;

    Cluster(Set<Integer> voters, int entryBytes) {
        this.voters = voters;
        this.entryBytes = entryBytes;
        this.controller = newController();
    }

    /** Nodes 1 to {@code count}, all live. */
    static Cluster of(int count) {
        return of(count, 1 << 20);
    }

    static Cluster of(int count, int entryBytes) {
        Cluster cluster = new Cluster(Set.of(1), entryBytes);
        IntStream.rangeClosed(1, count).forEach(cluster::start);
        return cluster;
    }

    Controller newController() {
        return new Controller(log, voters, settings, FINALIZE_DELAY, random, entryBytes);
    }

    void replaceController() {
        controller.resign();
        controller = newController();
        log.commitAll();
    }

    ClusterImage image() {
        return log.image();
    }

    UUID newId() {
        return Ids.random(random);
    }

    Registration newProcess(int node) {
        return newProcess(node, FolderHistory.Condition.CLEAN);
    }

    /** A process on the node's own data folder. */
    Registration newProcess(int node, FolderHistory.Condition condition) {
        List<UUID> earlier =
                image().node(node).map(NodeInfo::incarnation).stream().toList();
        return newProcess(node, ID, new FolderHistory(earlier, condition, 0), false);
    }

    Registration newProcess(int node, String clusterId, FolderHistory folder, boolean seated) {
        UUID incarnation = newId();
        return new Registration(
                node,
                clusterId,
                incarnation,
                folder.started(incarnation),
                seated,
                Map.of("PLAINTEXT", new Endpoint("127.0.0.1", 9091 + node)),
                new Endpoint("127.0.0.1", 9191 + node),
                racks.getOrDefault(node, ""),
                new RunningRelease(releases.getOrDefault(node, NEW_RELEASE), 0),
                capacities.getOrDefault(node, Capacity.UNKNOWN));
    }

    void report(int node, PartitionId id, ReplicaReport.Kind kind, int lastEpoch, long endOffset) {
        report(node, id, kind, lastEpoch, endOffset, 0);
    }

    void report(int node, PartitionId id, ReplicaReport.Kind kind, int lastEpoch, long endOffset, long startOffset) {
        controller.report(
                node,
                epochOf(node),
                List.of(new ReplicaReport(
                        id,
                        partition(id).leaderEpoch(),
                        partition(id).version(),
                        kind,
                        lastEpoch,
                        endOffset,
                        startOffset)));
        log.commitAll();
    }

    RegistrationResult register(Registration registration) {
        return committed(controller.register(registration, Optional.empty()));
    }

    /** Starts a new process as this node, whether or not the last one has been missed. */
    long start(int node) {
        assertThat(register(newProcess(node))).isEqualTo(RegistrationResult.ADMITTED);
        return epochOf(node);
    }

    void fence(int node) {
        controller.fence(node, epochOf(node), FenceCause.FENCE_CAUSE_REFUSED);
        log.commitAll();
    }

    long epochOf(int node) {
        return image().node(node).orElseThrow().epoch();
    }

    CreateRequest creation(TopicSpec... topics) {
        return new CreateRequest(newId(), List.of(topics), DEFAULTS, false);
    }

    List<TopicOutcome> create(CreateRequest request) {
        return committed(controller.createTopics(request));
    }

    TopicOutcome create(TopicSpec topic) {
        return create(creation(topic)).get(0);
    }

    TopicOutcome createOffsetsTopic() {
        return create(new CreateRequest(newId(), List.of(InternalTopic.OFFSETS.definition()), DEFAULTS, false, true))
                .get(0);
    }

    Topic create(String name, int partitions, int replicas) {
        assertThat(create(TopicSpec.of(name, partitions, replicas))).isInstanceOf(TopicOutcome.Done.class);
        return topic(name);
    }

    /** Creates a topic of one partition. */
    PartitionId createOn(String name, Integer... replicas) {
        return new PartitionId(
                create(new TopicSpec(name, -1, -1, Map.of(0, List.of(replicas)), Map.of()))
                        .id(),
                0);
    }

    PartitionCreationRequest growth(NewPartitions... topics) {
        return new PartitionCreationRequest(newId(), List.of(topics), false);
    }

    List<TopicOutcome> grow(PartitionCreationRequest request) {
        return committed(controller.createPartitions(request));
    }

    Topic grow(String name, int total) {
        assertThat(grow(growth(NewPartitions.upTo(name, total)))).hasOnlyElementsOfType(TopicOutcome.Done.class);
        return topic(name);
    }

    List<TopicOutcome> delete(DeleteRequest request) {
        return committed(controller.deleteTopics(request));
    }

    TopicOutcome delete(String name) {
        return delete(new DeleteRequest(newId(), List.of(name), List.of())).get(0);
    }

    Topic topic(String name) {
        return image().topic(name).orElseThrow();
    }

    PartitionMetadata partition(PartitionId id) {
        return image().partition(id).orElseThrow();
    }

    /** What the partition's leader would propose now, having seen each new member catch up under its present epoch. */
    IsrProposal proposal(PartitionId id, Integer... isr) {
        PartitionMetadata now = partition(id);
        Map<Integer, Long> joiners = Stream.of(isr)
                .distinct()
                .filter(node -> !now.isr().contains(node)
                        || !now.flags().equals(now.flags().cleared(node)))
                .collect(Collectors.toMap(node -> node, this::epochOf));
        return new IsrProposal(id, now.leaderEpoch(), now.version(), List.of(isr), joiners);
    }

    void propose(int leader, IsrProposal proposal) {
        controller.proposeIsr(leader, epochOf(leader), List.of(proposal));
        log.commitAll();
    }

    /** Starts a move, or with no nodes cancels one. */
    ErrorCode reassign(PartitionId id, Integer... target) {
        ReassignableTopic plan = new ReassignableTopic(
                image().topic(id.topicId()).orElseThrow().name(),
                List.of(new ReassignablePartition(id.index(), target.length == 0 ? null : List.of(target))));
        return ErrorCode.of(committed(controller.alterPartitionReassignments(
                        new AlterPartitionReassignmentsRequest(0, true, List.of(plan))))
                .responses()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
    }

    ErrorCode setDuty(int node, NodeState.Duty duty) {
        return ErrorCode.of(committed(controller.alterNode(new AlterNodeRequest(node, duty.name())))
                .errorCode());
    }

    void setOnEveryNode(String name, String value) {
        committed(controller.alterConfigs(new AlterConfigsRequest(
                List.of(new AlterConfigsRequest.AlterConfigsResource(
                        (byte) 4, "", List.of(new AlterConfigsRequest.AlterableConfig(name, value)))),
                false)));
    }

    /** Lets time pass, in which leaders do nothing. */
    void pass(long millis) {
        for (long passed = 0; passed < millis; passed += Controller.TICK_MILLIS) {
            controller.tick();
            log.commitAll();
        }
    }

    /** Lets time pass, in which leaders drain when asked and live replicas catch up within a tick. */
    void work(long millis) {
        for (long passed = 0; passed < millis; passed += Controller.TICK_MILLIS) {
            pass(Controller.TICK_MILLIS);
            for (PartitionId id : partitions()) {
                PartitionMetadata now = partition(id);
                Integer[] live = now.replicas().stream().filter(image()::isLive).toArray(Integer[]::new);
                if (now.isHandingOver()) {
                    report(now.leader(), id, ReplicaReport.Kind.DRAINED, 0, 0);
                } else if (now.leader() != PartitionMetadata.NO_LEADER
                        && !Set.of(live).equals(Set.copyOf(now.isr()))
                        && live.length
                                >= image().topic(id.topicId()).orElseThrow().minInSyncReplicas(now, image())) {
                    propose(now.leader(), proposal(id, live));
                }
            }
        }
    }

    List<PartitionId> partitions() {
        return image().topics().stream()
                .flatMap(topic -> IntStream.range(0, topic.partitions().size())
                        .mapToObj(index -> new PartitionId(topic.id(), index)))
                .toList();
    }

    /** One figure for each node, in order of id. */
    List<Integer> each(Function<NodeLoad, Integer> figure) {
        return image().nodes().stream()
                .map(node -> figure.apply(image().load(node.id())))
                .toList();
    }

    <R> R committed(CompletableFuture<R> reply) {
        log.commitAll();
        assertThat(reply).isCompleted();
        return reply.join();
    }

    static Refusal refusalOf(TopicOutcome outcome) {
        assertThat(outcome).isInstanceOf(TopicOutcome.Refused.class);
        return ((TopicOutcome.Refused) outcome).refusal();
    }
}
