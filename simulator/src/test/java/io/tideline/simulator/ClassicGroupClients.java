package io.tideline.simulator;

import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.history.Partition;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupRequest;
import io.tideline.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import io.tideline.protocol.message.SyncGroupResponse;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A group of three members of the classic protocol, which share the partitions of a topic, commit, and now and then leave,
 * restart or pause.
 */
final class ClassicGroupClients {
    private static final String GROUP = "readers";
    private static final int SESSION_MILLIS = 3_000;
    private static final int REBALANCE_MILLIS = 4_000;

    final GroupOffsetClient offsets;

    private final World world;
    private final List<Partition> partitions;
    private long commits;
    private boolean stopped;

    ClassicGroupClients(World world, Topic offsetsTopic, Topic topic) {
        this.world = world;
        this.partitions = IntStream.range(0, topic.partitions().size())
                .mapToObj(index -> new Partition(topic.name(), index))
                .toList();
        this.offsets = new GroupOffsetClient(world, GROUP, offsetsTopic, partitions);
        offsets.commitFirstOffset(
                () -> Stream.of("first", "second", "static").map(Member::new).forEach(Member::act));
    }

    /** By members, and acknowledged. */
    long commits() {
        return commits;
    }

    void stop() {
        stopped = true;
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
                    OffsetCommitRequest.Builder sender = OffsetCommitRequest.builder()
                            .generationIdOrMemberEpoch(generation)
                            .memberId(memberId)
                            .groupInstanceId(instanceId);
                    offsets.commit(sender, generation, partition, error -> {
                        commits += error == ErrorCode.NONE ? 1 : 0;
                        onAnswer(mine, error);
                    });
                }
                offsets.fetchAny();
                HeartbeatRequest heartbeat = new HeartbeatRequest(GROUP, generation, memberId, instanceId);
                offsets.ask(coordinator -> answer(mine, coordinator.heartbeat(heartbeat)), error -> {});
            }
        }

        private void restart() {
            MemberIdentity self = new MemberIdentity(memberId, null, null);
            if (instanceId == null) {
                offsets.ask(coordinator -> coordinator.leave(GROUP, self), error -> {});
            }
            onAnswer(attempt, ErrorCode.UNKNOWN_MEMBER_ID);
        }

        private void join() {
            int mine = ++attempt;
            busyUntilMillis =
                    world.clock.nowMillis() + (world.anyLeader(offsets.id).isPresent() ? REBALANCE_MILLIS + 1_000 : 0);
            JoinGroupRequest request = JoinGroupRequest.builder()
                    .groupId(GROUP)
                    .memberId(memberId)
                    .groupInstanceId(instanceId)
                    .sessionTimeoutMs(SESSION_MILLIS)
                    .rebalanceTimeoutMs(REBALANCE_MILLIS)
                    .protocolType("simulated")
                    .protocols(List.of(new JoinGroupRequestProtocol("turns", ByteBuffer.allocate(0))))
                    .build();
            offsets.ask(
                    coordinator -> coordinator.join(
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
            offsets.ask(
                    coordinator -> coordinator.sync(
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
                offsets.history.assigned(generation, name, owned);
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
