package io.tideline.simulator;

import io.tideline.coordinator.group.GroupCoordinator;
import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.history.Commit;
import io.tideline.history.GroupHistory;
import io.tideline.history.History;
import io.tideline.history.OffsetFetch;
import io.tideline.history.Partition;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import io.tideline.protocol.message.SyncGroupResponse;
import io.tideline.protocol.wire.Message;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A group of three members that share the partitions of a topic, commit, and now and then leave, restart or fall asleep.
 * Like the other clients they ask whichever node takes itself for the coordinator.
 */
final class ClassicGroupClients {
    private static final String GROUP = "readers";
    private static final int SESSION_MILLIS = 3_000;
    private static final int REBALANCE_MILLIS = 4_000;

    /** Past any log's start, so that no offset may ever expire. */
    private static final long FIRST_OFFSET = 1_000_000;

    final PartitionId id;
    final History<String> history = new History<>();

    private final World world;
    private final GroupHistory group = history.group(GROUP);
    private final List<Partition> partitions;
    private long nextOffset = FIRST_OFFSET;
    private long commits;
    private boolean started;
    private boolean stopped;

    ClassicGroupClients(World world, Topic offsetsTopic, Topic topic) {
        this.world = world;
        this.id = InternalTopic.partitionOf(GROUP, offsetsTopic);
        this.partitions = IntStream.range(0, topic.partitions().size())
                .mapToObj(index -> new Partition(topic.name(), index))
                .toList();
        start();
    }

    /** By members, and acknowledged. */
    long commits() {
        return commits;
    }

    void stop() {
        stopped = true;
    }

    /** Returns whether the present coordinator gave every offset. */
    boolean fetchAll() {
        Set<Partition> answered = new HashSet<>();
        return world.clock.runUntil(
                () -> {
                    partitions.forEach(partition -> fetch(partition, () -> answered.add(partition)));
                    return answered.size() == partitions.size();
                },
                20_000);
    }

    /** A group with no offsets may be forgotten, and would then count its generations anew. */
    private void start() {
        if (!started) {
            commit(-1, "", null, partitions.get(0), error -> {
                if (error == ErrorCode.NONE && !started) {
                    started = true;
                    Stream.of("first", "second", "static").map(Member::new).forEach(Member::act);
                }
            });
            world.clock.afterMillis(200, this::start);
        }
    }

    private void commit(
            int generation, String memberId, String instanceId, Partition partition, Consumer<ErrorCode> then) {
        long offset = nextOffset++;
        Commit commit = group.commit(generation, partition, offset);
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(GROUP)
                .generationIdOrMemberEpoch(generation)
                .memberId(memberId)
                .groupInstanceId(instanceId)
                .topics(List.of(new OffsetCommitRequestTopic(
                        partition.topic(),
                        Message.NO_UUID,
                        List.of(new OffsetCommitRequestPartition(partition.index(), offset, -1, "")))))
                .build();
        Consumer<ErrorCode> answer = error -> world.reply(() -> {
            if (error == ErrorCode.NONE) {
                commit.acknowledged();
            } else if (error != ErrorCode.REQUEST_TIMED_OUT) {
                commit.refused();
            }
            then.accept(error);
        });
        ask(
                (process, coordinator) -> coordinator.commit(
                        request,
                        response -> answer.accept(ErrorCode.of(
                                response.topics().get(0).partitions().get(0).errorCode()))),
                answer);
    }

    private void fetch(Partition partition, Runnable then) {
        OffsetFetch fetch = group.fetch(partition);
        ask(
                (process, coordinator) -> {
                    long offset = coordinator
                            .fetch(
                                    GROUP,
                                    List.of(new OffsetFetchRequestTopics(
                                            partition.topic(), Message.NO_UUID, List.of(partition.index()))),
                                    false)
                            .get(0)
                            .partitions()
                            .get(0)
                            .committedOffset();
                    // One that has been deposed and has yet to hear of it may be behind.
                    if (process.replicas.leader(id).epoch()
                            == world.raft.image().partition(id).orElseThrow().leaderEpoch()) {
                        world.reply(() -> {
                            fetch.returned(offset);
                            then.run();
                        });
                    }
                },
                error -> {});
    }

    private void ask(BiConsumer<NodeProcess, GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        world.anyLeader(id)
                .ifPresent(process -> process.loop.execute(() ->
                        process.groups.with(GROUP, coordinator -> action.accept(process, coordinator), otherwise)));
    }

    private final class Member {
        private final String name;
        private final String instanceId;
        private String memberId = "";
        private int generation = -1;

        /** Null until it has an assignment. */
        private List<Partition> owned;

        private long busyUntilMillis;

        /** Answers to an earlier attempt to join are not listened to. */
        private int attempt;

        Member(String name) {
            this.name = name;
            this.instanceId = name.equals("static") ? name : null;
        }

        void act() {
            if (stopped) {
                return;
            }
            boolean pauses = world.turbulent && world.chance(2);
            world.clock.afterMillis(pauses ? 3L * SESSION_MILLIS : 100 + world.random.nextInt(600), this::act);
            if (owned == null) {
                if (world.clock.nowMillis() >= busyUntilMillis) {
                    join();
                }
            } else if (world.turbulent && world.chance(3)) {
                restart();
            } else {
                int mine = attempt;
                for (Partition partition : owned) {
                    commit(generation, memberId, instanceId, partition, error -> {
                        commits += error == ErrorCode.NONE ? 1 : 0;
                        onAnswer(mine, error);
                    });
                }
                fetch(world.anyOf(partitions), () -> {});
                HeartbeatRequest heartbeat = new HeartbeatRequest(GROUP, generation, memberId, instanceId);
                ask((process, coordinator) -> answer(mine, coordinator.heartbeat(heartbeat)), error -> {});
            }
        }

        private void restart() {
            MemberIdentity self = new MemberIdentity(memberId, null, null);
            if (instanceId == null) {
                ask((process, coordinator) -> coordinator.leave(GROUP, self), error -> {});
            }
            onAnswer(attempt, ErrorCode.UNKNOWN_MEMBER_ID);
        }

        private void join() {
            int mine = ++attempt;
            busyUntilMillis =
                    world.clock.nowMillis() + (world.anyLeader(id).isPresent() ? REBALANCE_MILLIS + 1_000 : 0);
            JoinGroupRequest request = JoinGroupRequest.builder()
                    .groupId(GROUP)
                    .memberId(memberId)
                    .groupInstanceId(instanceId)
                    .sessionTimeoutMs(SESSION_MILLIS)
                    .rebalanceTimeoutMs(REBALANCE_MILLIS)
                    .protocolType("simulated")
                    .protocols(List.of(new JoinGroupRequestProtocol("turns", ByteBuffer.allocate(0))))
                    .build();
            ask(
                    (process, coordinator) -> coordinator.join(
                            new JoinRequest(request, 9, name, "/"),
                            joined -> world.reply(() -> {
                                if (attempt == mine) {
                                    onJoined(joined);
                                }
                            })),
                    error -> answer(mine, error));
        }

        private void onJoined(JoinGroupResponse joined) {
            int mine = attempt;
            ErrorCode error = ErrorCode.of(joined.errorCode());
            if (error == ErrorCode.NONE || error == ErrorCode.MEMBER_ID_REQUIRED) {
                memberId = joined.memberId();
            }
            if (error != ErrorCode.NONE) {
                onAnswer(mine, error);
                return;
            }
            generation = joined.generationId();
            SyncGroupRequest request = SyncGroupRequest.builder()
                    .groupId(GROUP)
                    .generationId(generation)
                    .memberId(memberId)
                    .groupInstanceId(instanceId)
                    .assignments(assign(joined))
                    .build();
            ask(
                    (process, coordinator) -> coordinator.sync(
                            request,
                            synced -> world.reply(() -> {
                                if (attempt == mine) {
                                    onSynced(synced);
                                }
                            })),
                    failure -> answer(mine, failure));
        }

        /** At random, so that two assignments for one generation would differ. */
        private List<SyncGroupRequestAssignment> assign(JoinGroupResponse joined) {
            Map<String, BitSet> shares = new TreeMap<>();
            for (int index = 0; index < partitions.size() && !joined.members().isEmpty(); index++) {
                shares.computeIfAbsent(world.anyOf(joined.members()).memberId(), member -> new BitSet())
                        .set(index);
            }
            return shares.entrySet().stream()
                    .map(share -> new SyncGroupRequestAssignment(
                            share.getKey(), ByteBuffer.wrap(share.getValue().toByteArray())))
                    .toList();
        }

        private void onSynced(SyncGroupResponse synced) {
            if (synced.errorCode() == ErrorCode.NONE.code()) {
                owned = BitSet.valueOf(synced.assignment()).stream()
                        .mapToObj(partitions::get)
                        .toList();
                group.assigned(generation, name, owned);
            } else {
                onAnswer(attempt, ErrorCode.of(synced.errorCode()));
            }
        }

        private void answer(int asked, ErrorCode error) {
            world.reply(() -> onAnswer(asked, error));
        }

        private void onAnswer(int asked, ErrorCode error) {
            boolean expelled = error == ErrorCode.UNKNOWN_MEMBER_ID || error == ErrorCode.FENCED_INSTANCE_ID;
            if (asked == attempt
                    && (owned == null
                            || expelled
                            || error == ErrorCode.ILLEGAL_GENERATION
                            || error == ErrorCode.REBALANCE_IN_PROGRESS)) {
                attempt++;
                owned = null;
                busyUntilMillis = 0;
                memberId = expelled ? "" : memberId;
            }
        }
    }
}
