package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.transaction.TransactionConfig;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TestClock;
import io.tideline.log.fake.TestStore;
import io.tideline.log.replication.ClusterView;
import io.tideline.log.replication.FollowerSession;
import io.tideline.log.replication.Leader;
import io.tideline.log.replication.LeaderSession;
import io.tideline.log.replication.LeadershipProbe;
import io.tideline.log.replication.NodeClock;
import io.tideline.log.replication.ReplicaAssignment;
import io.tideline.log.replication.ReplicaConfig;
import io.tideline.log.replication.Replicas;
import io.tideline.log.replication.ReplicationChannel;
import io.tideline.log.replication.ReplicationContext;
import io.tideline.log.replication.ToFollower;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.state.LogBounds;
import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.ReplicaName;
import io.tideline.log.store.SegmentLimits;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Message;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The production coordinators, replicas and store of a node that leads everything, on a disk and a clock that the test
 * controls. Each internal topic has a second in-sync replica, which the test can hold up.
 */
public final class CoordinatorNode implements CoordinatorContext, ReplicationContext {

    static final Duration OFFSETS_RETENTION = Duration.ofMinutes(1);
    static final Duration CONSUMER_SESSION = Duration.ofSeconds(10);

    /** For the partitions that it is the preferred leader of. As much again is kept for a failover. */
    public static final long MEMORY_BYTES = 100_000;

    public static final TransactionConfig TRANSACTIONS =
            new TransactionConfig(Duration.ofMinutes(15), Duration.ofDays(7), 16 << 20);

    private static final ReplicaConfig REPLICAS = new ReplicaConfig(
            1,
            Duration.ofSeconds(30),
            Duration.ofDays(1),
            Duration.ofMinutes(5),
            Duration.ofMinutes(5),
            1 << 20,
            Duration.ofDays(1));
    private static final LogPolicy KEEP_ALL =
            LogPolicy.of(new SegmentLimits(1 << 30, Long.MAX_VALUE), Optional.empty(), Optional.empty());
    private static final int FOLLOWER = 2;
    /** Given to the node's {@link PeerCalls}, so that its calls to itself pass through {@link #carry} too. */
    private static final int NO_NODE = 0;

    private record Task(long dueMillis, Runnable task) {}

    String groupId = "readers";
    public TestStore life;
    public Replicas replicas;
    private PeerCalls calls;
    public GroupCoordinators groups;
    /** Null until {@link #coordinateTransactions}. */
    public TransactionCoordinators transactions;

    public boolean followerHangs;
    boolean hasController = true;
    public boolean trustsClock = true;
    public ClusterVersion clusterVersion = ClusterVersion.NEWEST;

    /** By principal, the one topic that it may not describe. */
    final Map<String, String> hiddenTopics = new HashMap<>();

    private final GroupConfig config;
    private final Random random = new Random(1);
    private final MemoryDisk disk = new MemoryDisk();
    private final Map<String, UUID> topicIds = new HashMap<>();
    private final Map<String, Integer> partitionCounts = new TreeMap<>();
    private final List<Task> tasks = new ArrayList<>();

    /** By index, for the partitions of both internal topics. */
    private final Map<Integer, List<Integer>> placements = new HashMap<>();

    private final Map<Integer, Integer> elections = new HashMap<>();
    private final Set<Integer> leaderless = new HashSet<>();

    private final Queue<LeadershipProbe> leadershipChecks = new ArrayDeque<>();
    private final List<Runnable> heldCalls = new ArrayList<>();
    private PeerApi heldRequests;
    private PeerApi heldAnswers;
    private TransactionConfig transactionConfig;
    private long lastProducerId;
    private FollowerSession session;
    private ClusterImage image;
    private long nowMillis = 1_000_000;
    private long monotonicMillis;
    private int epoch;
    private long version;

    public CoordinatorNode() {
        this(OFFSETS_RETENTION);
    }

    CoordinatorNode(Duration offsetsRetention) {
        config = new GroupConfig(
                Duration.ofSeconds(1),
                Duration.ofMinutes(1),
                Duration.ofMillis(250),
                CONSUMER_SESSION,
                Duration.ofSeconds(1),
                50,
                50,
                10,
                2 * MEMORY_BYTES,
                offsetsRetention,
                Duration.ofSeconds(10));
        partitionCounts.put(InternalTopic.OFFSETS.topicName(), 1);
        partitionCounts.put("orders", 2);
        restart();
    }

    @Override
    public Predicate<String> visibleToAll(Collection<Caller> callers) {
        return topic -> callers.stream().noneMatch(caller -> topic.equals(hiddenTopics.get(caller.principal())));
    }

    /** Cuts the power, and leads again in a new epoch. */
    public void restart() {
        disk.cutPower();
        tasks.clear();
        epoch++;
        life = TestStore.open(disk, random);
        replicas = new Replicas(REPLICAS, life.store, this, life.meters);
        calls = new PeerCalls(NO_NODE, this, () -> clusterVersion, this::carry);
        groups = new GroupCoordinators(config, replicas, this, life.meters);
        transactions = transactionConfig == null ? null : newTransactionCoordinators();
        session = null;
        publish();
    }

    /** Creates the transaction topic, and runs its coordinators from now on, after restarts too. */
    public void coordinateTransactions(TransactionConfig settings, int partitions) {
        transactionConfig = settings;
        transactions = newTransactionCoordinators();
        setPartitions(InternalTopic.TRANSACTIONS.topicName(), partitions);
    }

    /** Holds up these calls between coordinators and leaders before they arrive. They do not time out. */
    public void holdRequests(PeerApi api) {
        heldRequests = api;
    }

    /** Lets these calls take effect, and holds up their answers. */
    public void holdAnswers(PeerApi api) {
        heldAnswers = api;
    }

    /** Lets later calls pass. What has been held up stays so until {@link #releaseCalls}. */
    public void stopHolding() {
        heldRequests = null;
        heldAnswers = null;
    }

    public void releaseCalls() {
        stopHolding();
        heldCalls.forEach(this::execute);
        heldCalls.clear();
        pass(100);
    }

    /** Leads on in a new epoch, as after an election that it has won again. */
    public void reelect() {
        epoch++;
        session = null;
        publish();
    }

    /** With no partitions the topic is deleted. */
    public void setPartitions(String topic, int count) {
        partitionCounts.put(topic, count);
        if (count == 0) {
            partitionCounts.remove(topic);
            topicIds.remove(topic);
        }
        publish();
    }

    /** Gives that partition of each internal topic these replicas, the preferred leader first. This node is 1. */
    public void place(int index, Integer... nodes) {
        placements.put(index, List.of(nodes));
        publish();
    }

    /** Takes or gives up the leadership of that partition of each internal topic. */
    public void setLeading(int index, boolean leads) {
        elections.merge(index, 1, Integer::sum);
        if (leads) {
            leaderless.remove(index);
        } else {
            leaderless.add(index);
        }
        publish();
    }

    /** Ids that belong to one partition of an internal topic. */
    public List<String> idsIn(InternalTopic internal, int index, String prefix, int count) {
        Topic topic = image.topic(internal.topicName()).orElseThrow();
        return Stream.iterate(0, number -> number + 1)
                .map(number -> prefix + number)
                .filter(id -> InternalTopic.partitionOf(id, topic).index() == index)
                .limit(count)
                .toList();
    }

    Leader leaderOf(String topic) {
        return replicas.leader(new PartitionId(topicIds.get(topic), 0));
    }

    /** Makes the follower report a full disk, or room again. Writes are refused meanwhile. */
    public void setFollowerFull(boolean full) {
        session.receive(new ToLeader.Space(full));
    }

    void loseFollower() {
        session.close();
        followerHangs = true;
    }

    public void pass(long millis) {
        for (long end = nowMillis + millis; nowMillis < end; ) {
            stall(10);
            settle();
        }
    }

    /** Time passes on a loop that is so busy that it gets to its timers only once in each turn. */
    public void passUnderLoad(long millis, long turnMillis) {
        for (long end = nowMillis + millis; nowMillis < end; ) {
            stall(turnMillis);
            settle();
        }
    }

    /** Time passes on both clocks, and no timer runs meanwhile. */
    public void stall(long millis) {
        nowMillis += millis;
        monotonicMillis += millis;
    }

    /** The wall clock jumps, and no timer runs meanwhile. */
    public void freeze(long millis) {
        nowMillis += millis;
    }

    public void settle() {
        List<Task> due;
        do {
            life.settle();
            follow();
            life.settle();
            due = tasks.stream().filter(task -> task.dueMillis() <= nowMillis).toList();
            tasks.removeIf(task -> task.dueMillis() <= nowMillis);
            due.forEach(task -> task.task().run());
        } while (!due.isEmpty());
        assertThat(life.failures).isEmpty();
    }

    /** The future fails with an {@link IllegalStateException} that names the error if there is no coordinator to ask. */
    <T> CompletableFuture<T> ask(BiConsumer<GroupCoordinator, Consumer<T>> request) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        groups.with(
                groupId,
                coordinator -> request.accept(
                        coordinator,
                        value -> assertThat(answer.complete(value))
                                .as("the only answer")
                                .isTrue()),
                error -> answer.completeExceptionally(new IllegalStateException(error.name())));
        settle();
        return answer;
    }

    <T> T now(Function<GroupCoordinator, T> question) {
        return this.<T>ask((coordinator, reply) -> reply.accept(question.apply(coordinator)))
                .join();
    }

    /** What the groups of this group's coordinator take. */
    long sizeBytes() {
        return now(coordinator -> coordinator.account().bytes());
    }

    DescribedGroup describe() {
        return now(coordinator -> coordinator.views().describe(groupId).build());
    }

    ConsumerGroupDescribeResponse.DescribedGroup describeConsumers() {
        return now(coordinator -> coordinator.views().describeConsumers(groupId).build());
    }

    LastRebalance lastRebalance() {
        return now(coordinator -> coordinator.views().lastRebalance(groupId, RebalanceDetail::text, topic -> true));
    }

    CompletableFuture<ErrorCode> commit(String memberId, int generation, long offset, String metadata) {
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(groupId)
                .memberId(memberId)
                .generationIdOrMemberEpoch(generation)
                .topics(List.of(new OffsetCommitRequestTopic(
                        "orders", Message.NO_UUID, List.of(new OffsetCommitRequestPartition(0, offset, -1, metadata)))))
                .build();
        return this.<OffsetCommitResponse>ask((coordinator, reply) -> coordinator.commit(request, reply))
                .thenApply(response -> ErrorCode.of(
                        response.topics().get(0).partitions().get(0).errorCode()));
    }

    /** From outside the group. */
    CompletableFuture<ErrorCode> commit(long offset) {
        return commit("", -1, offset, "");
    }

    long committed() {
        return now(coordinator -> coordinator.fetch(
                        groupId, List.of(new OffsetFetchRequestTopics("orders", Message.NO_UUID, List.of(0))), false))
                .get(0)
                .partitions()
                .get(0)
                .committedOffset();
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }

    @Override
    public long monotonicMillis() {
        return monotonicMillis;
    }

    @Override
    public boolean trustsClock() {
        return trustsClock;
    }

    @Override
    public PeerCalls calls() {
        return calls;
    }

    @Override
    public NodeClock clock() {
        return new TestClock();
    }

    @Override
    public ClusterVersion clusterVersion() {
        return clusterVersion;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public boolean hasController() {
        return hasController;
    }

    @Override
    public ClusterImage image() {
        return image;
    }

    @Override
    public void execute(Runnable task) {
        life.loop.execute(task);
    }

    @Override
    public void schedule(Runnable task, long delayMillis) {
        tasks.add(new Task(nowMillis + delayMillis, task));
    }

    @Override
    public void propose(long ownNodeEpoch, List<IsrProposal> changes) {}

    @Override
    public void report(long ownNodeEpoch, List<ReplicaReport> reports) {}

    @Override
    public void onSuperseded(ToLeader.Superseded news) {}

    @Override
    public Dialing dial(int leaderNode, long ownNodeEpoch, LeaderSession session) {
        throw new AssertionError("This node follows nobody");
    }

    private TransactionCoordinators newTransactionCoordinators() {
        return new TransactionCoordinators(
                transactionConfig, replicas, this, groups, () -> ++lastProducerId, life.meters);
    }

    private void carry(int node, ByteBuffer frame, long timeoutMillis, Consumer<Optional<ByteBuffer>> then) {
        if (node == PartitionMetadata.NO_LEADER) {
            execute(() -> then.accept(Optional.empty()));
            return;
        }
        Consumer<ByteBuffer> reply = answer -> deliver(frame, heldAnswers, () -> then.accept(Optional.of(answer)));
        deliver(frame, heldRequests, () -> calls.receive(frame, reply));
    }

    /** The calls about transactions share their first byte, and differ in the two after it. */
    private void deliver(ByteBuffer frame, PeerApi held, Runnable arrival) {
        if (held != null && frame.getShort(frame.position() + 1) == held.kind()) {
            heldCalls.add(arrival);
        } else {
            execute(arrival);
        }
    }

    private void publish() {
        image = ClusterImage.blank("cluster", ++version);
        for (int id = 1; id <= FOLLOWER; id++) {
            Endpoint address = new Endpoint("127.0.0.1", id);
            image = image.with(MetadataRecord.newBuilder()
                    .setNode(new NodeInfo(
                                    id,
                                    id,
                                    false,
                                    new UUID(1, id),
                                    Map.of(),
                                    address,
                                    "",
                                    0,
                                    true,
                                    NodeState.NORMAL,
                                    null,
                                    Capacity.UNKNOWN)
                            .encode())
                    .build());
        }
        partitionCounts.forEach((name, count) -> {
            Topic topic = new Topic(
                    topicIds.computeIfAbsent(name, unused -> Ids.random(random)),
                    name,
                    IntStream.range(0, count)
                            .mapToObj(index -> partition(name, index))
                            .toList(),
                    TopicConfig.of(Map.of("min.insync.replicas", "2"), OptionalInt.empty()));
            image = image.with(
                    MetadataRecord.newBuilder().setTopic(topic.encode()).build());
        });
        assignReplicas();
        groups.onMetadata();
        if (transactions != null) {
            transactions.onMetadata();
        }
        settle();
    }

    private void assignReplicas() {
        List<ReplicaAssignment> assigned = new ArrayList<>();
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionMetadata one = topic.partitions().get(index);
                if (one.replicas().contains(1)) {
                    assigned.add(new ReplicaAssignment(
                            new ReplicaName(topic.name(), new PartitionId(topic.id(), index)),
                            one.replicas(),
                            one.isr(),
                            one.flags(),
                            one.leader(),
                            one.leaderEpoch(),
                            one.leaderNodeEpoch(),
                            one.version(),
                            false,
                            one.uncleanEpoch(),
                            Math.min(2, one.replicas().size()),
                            KEEP_ALL));
                }
            }
        }
        Set<PartitionId> removed = replicas.hosted();
        assigned.forEach(one -> removed.remove(one.name().partition()));
        replicas.apply(new ClusterView(version, Map.of(1, 1L, FOLLOWER, (long) FOLLOWER), Set.of()), assigned, removed);
    }

    private PartitionMetadata partition(String topic, int index) {
        if (InternalTopic.named(topic).isEmpty()) {
            return new PartitionMetadata(List.of(1), List.of(1), 1, epoch, 1, 0);
        }
        List<Integer> nodes = placements.getOrDefault(index, List.of(1, FOLLOWER));
        int leader = leaderless.contains(index) ? PartitionMetadata.NO_LEADER : 1;
        return new PartitionMetadata(nodes, nodes, leader, epoch + elections.getOrDefault(index, 0), 1, 0);
    }

    /** The follower says that it has all that the leader has. */
    private void follow() {
        if (followerHangs) {
            return;
        }
        if (session == null) {
            session = replicas.accept(FOLLOWER, FOLLOWER, new ReplicationChannel<>() {
                @Override
                public void send(ToFollower message) {
                    if (message instanceof LeadershipProbe check) {
                        leadershipChecks.add(check);
                    }
                }

                @Override
                public void close() {}
            });
        }
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                Leader leader = replicas.leader(new PartitionId(topic.id(), index));
                if (leader != null && topic.partitions().get(index).replicas().contains(FOLLOWER)) {
                    ReplicaLog log = leader.log();
                    session.receive(new ToLeader.Subscribe(
                            log.name().partition(),
                            leader.epoch(),
                            version,
                            log.state().endOffset(),
                            log.state().lastEpoch(),
                            LogBounds.NONE));
                }
            }
        }
        while (!leadershipChecks.isEmpty()) {
            session.receive(leadershipChecks.remove());
        }
    }

    @Override
    public long skippedMillisSince(long storedMillis) {
        return replicas.skippedMillisSince(storedMillis);
    }
}
