package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.consumer.ConsumerHeartbeatRequest;
import io.tideline.coordinator.group.consumer.MemberAssignment;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.history.Partition;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest;
import io.tideline.protocol.message.ConsumerGroupHeartbeatRequest.TopicPartitions;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.OffsetCommitRequest;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A group of three members of the consumer protocol (KIP-848), which commit, and now and then leave, crash or pause.
 *
 * <p>A member that has been removed reads on until it hears of that, so two can believe that they own a partition. What
 * must hold is that no epoch gives a partition to two members, and that once the next member has been given a
 * partition, the coordinator takes no commit from one that has not let go of it.
 */
final class ConsumerGroupClients {
    static final Duration SESSION_TIMEOUT = Duration.ofSeconds(3);

    private static final String GROUP = "consumers";
    private static final int REBALANCE_MILLIS = 4_000;
    private static final long REQUEST_TIMEOUT_MILLIS = 1_000;
    private static final int LEAVE = -1;
    private static final int STATIC_LEAVE = -2;
    private static final Set<ErrorCode> RETRIABLE = EnumSet.of(
            ErrorCode.NOT_COORDINATOR,
            ErrorCode.COORDINATOR_NOT_AVAILABLE,
            ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
            ErrorCode.UNRELEASED_INSTANCE_ID);
    private static final Set<ErrorCode> FENCING =
            EnumSet.of(ErrorCode.UNKNOWN_MEMBER_ID, ErrorCode.FENCED_MEMBER_EPOCH, ErrorCode.FENCED_INSTANCE_ID);

    private record Owner(Member member, int epoch) {}

    final GroupOffsetClient offsets;

    private final World world;
    private final List<String> topics;
    private final Map<PartitionId, Partition> partitions = new LinkedHashMap<>();
    private final List<Member> members;
    /** Who was given each partition in the latest epoch that any member has heard of. */
    private final Map<PartitionId, Owner> owners = new HashMap<>();

    private long commits;
    private boolean stopped;

    ConsumerGroupClients(World world, Topic offsetsTopic, List<Topic> subscribed) {
        this.world = world;
        this.topics = subscribed.stream().map(Topic::name).toList();
        for (Topic topic : subscribed) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                partitions.put(new PartitionId(topic.id(), index), new Partition(topic.name(), index));
            }
        }
        this.offsets = new GroupOffsetClient(world, GROUP, offsetsTopic, List.copyOf(partitions.values()));
        this.members = Stream.of("first", "second", "static").map(Member::new).toList();
        offsets.commitFirstOffset(() -> members.forEach(Member::act));
    }

    /** By members, and acknowledged. */
    long commits() {
        return commits;
    }

    /** Whether every member is in the group, and every partition has exactly one of them reading it. */
    boolean isStable() {
        List<PartitionId> owned =
                members.stream().flatMap(member -> member.owned.stream()).toList();
        return members.stream().allMatch(member -> member.epoch > 0)
                && owned.size() == partitions.size()
                && owned.containsAll(partitions.keySet());
    }

    void stop() {
        stopped = true;
    }

    /** Like Kafka's consumer, it sends only what has changed, and everything after an error or a lost response. */
    private final class Member {
        private final String name;
        private final String instanceId;
        private final String assignor = world.anyOf(List.of("uniform", "range"));
        private int restarts;
        private int epoch = ConsumerHeartbeatRequest.JOIN;
        /** What it was last told to have, and what it is reading. */
        private List<PartitionId> assigned = List.of();

        private List<PartitionId> owned = List.of();
        private boolean sendsEverything = true;
        private boolean hasNewAssignment;
        private boolean inFlight;
        private int correlationId;
        private long timeoutAtMillis;

        Member(String name) {
            this.name = name;
            this.instanceId = name.equals("static") ? name : null;
        }

        void act() {
            if (stopped) {
                return;
            }
            boolean pauses = world.turbulent && world.chance(2);
            world.clock.afterMillis(
                    pauses ? 2 * SESSION_TIMEOUT.toMillis() : 100 + world.random.nextInt(600), this::act);
            if (world.turbulent && world.chance(3)) {
                restart();
                return;
            }
            if (!owned.isEmpty()) {
                commit(world.anyOf(owned));
            }
            if (world.chance(30)) {
                offsets.fetchAny();
            }
            if (!inFlight || world.clock.nowMillis() >= timeoutAtMillis) {
                heartbeat();
            }
        }

        private String memberId() {
            return name + "-" + restarts;
        }

        private void commit(PartitionId partition) {
            Owner latest = owners.get(partition);
            OffsetCommitRequest.Builder sender = OffsetCommitRequest.builder()
                    .memberId(memberId())
                    .groupInstanceId(instanceId)
                    .generationIdOrMemberEpoch(epoch);
            // Members are in different epochs, so the history's rule for generations gives way to the one below.
            offsets.commit(sender, -1, partitions.get(partition), error -> {
                if (error == ErrorCode.NONE) {
                    commits++;
                    if (latest.member() != this && !world.invariants.mayHaveLostRecords(offsets.id)) {
                        throw new AssertionError("%s has two owners: %s committed after %s was given it in epoch %s"
                                .formatted(partitions.get(partition), name, latest.member().name, latest.epoch()));
                    }
                }
            });
        }

        private void heartbeat() {
            ConsumerGroupHeartbeatRequest.Builder request = request(epoch);
            // An application may take a while to let go of partitions, or to start on new ones.
            if (sendsEverything || (hasNewAssignment && world.chance(50))) {
                owned = assigned;
                hasNewAssignment = false;
                request.topicPartitions(MemberAssignment.byTopic(new HashSet<>(owned), TopicPartitions::new));
            }
            if (sendsEverything) {
                request.rebalanceTimeoutMs(REBALANCE_MILLIS)
                        .subscribedTopicNames(topics)
                        .serverAssignor(assignor);
            }
            int mine = ++correlationId;
            inFlight = true;
            timeoutAtMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
            sendsEverything = true;
            send(request.build(), response -> {
                if (inFlight && correlationId == mine) {
                    inFlight = false;
                    onResponse(response);
                }
            });
        }

        private void onResponse(ConsumerGroupHeartbeatResponse response) {
            ErrorCode error = ErrorCode.of(response.errorCode());
            if (FENCING.contains(error)) {
                dropEverything();
            } else if (error != ErrorCode.NONE) {
                assertThat(error)
                        .as("the error of a heartbeat: %s", response.errorMessage())
                        .isIn(RETRIABLE);
            } else {
                sendsEverything = false;
                epoch = response.memberEpoch();
                if (response.assignment() != null) {
                    onAssignment(response.assignment().topicPartitions().stream()
                            .flatMap(topic ->
                                    topic.partitions().stream().map(index -> new PartitionId(topic.topicId(), index)))
                            .toList());
                }
            }
        }

        private void onAssignment(List<PartitionId> next) {
            hasNewAssignment |= !next.equals(assigned);
            assigned = next;
            offsets.history.assigned(
                    epoch, name, next.stream().map(partitions::get).toList());
            next.forEach(partition -> owners.merge(
                    partition, new Owner(this, epoch), (known, told) -> told.epoch() > known.epoch() ? told : known));
        }

        /** As a new process, whether or not the old one has left the group. */
        private void restart() {
            if (world.chance(70)) {
                send(request(instanceId == null ? LEAVE : STATIC_LEAVE).build(), response -> {});
            }
            restarts++;
            dropEverything();
        }

        private void dropEverything() {
            epoch = ConsumerHeartbeatRequest.JOIN;
            assigned = List.of();
            owned = List.of();
            sendsEverything = true;
            inFlight = false;
        }

        private ConsumerGroupHeartbeatRequest.Builder request(int memberEpoch) {
            return ConsumerGroupHeartbeatRequest.builder()
                    .groupId(GROUP)
                    .memberId(memberId())
                    .instanceId(instanceId)
                    .memberEpoch(memberEpoch);
        }

        private void send(ConsumerGroupHeartbeatRequest request, Consumer<ConsumerGroupHeartbeatResponse> then) {
            ConsumerHeartbeatRequest heartbeat = new ConsumerHeartbeatRequest(request, 1, name, "/", Caller.ANONYMOUS);
            Consumer<ConsumerGroupHeartbeatResponse> reply = response -> world.reply(() -> then.accept(response));
            heartbeat
                    .refusal()
                    .ifPresentOrElse(
                            reply,
                            () -> offsets.ask(
                                    coordinator -> coordinator.heartbeat(heartbeat, reply),
                                    error -> reply.accept(GroupErrorResponses.toHeartbeat(error, null))));
        }
    }
}
