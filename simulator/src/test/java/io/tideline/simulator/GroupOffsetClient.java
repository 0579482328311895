package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.GroupCoordinator;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.history.Commit;
import io.tideline.history.GroupHistory;
import io.tideline.history.History;
import io.tideline.history.OffsetFetch;
import io.tideline.history.Partition;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.wire.Message;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Commits and fetches one group's offsets for its members, and records both in the group's history. */
final class GroupOffsetClient {
    /** Past any log's start, so that no offset may ever expire. */
    static final long FIRST_OFFSET = 1_000_000;

    /** The partition of the offsets topic that the group lives in. */
    final PartitionId id;

    final GroupHistory history;

    private final World world;
    private final String groupId;
    private final List<Partition> partitions;
    private final History<String> checker = new History<>();
    private long nextOffset = FIRST_OFFSET;
    private boolean hasOffset;

    GroupOffsetClient(World world, String groupId, Topic offsetsTopic, List<Partition> partitions) {
        this.world = world;
        this.groupId = groupId;
        this.partitions = partitions;
        this.id = InternalTopic.partitionOf(groupId, offsetsTopic);
        this.history = checker.group(groupId);
    }

    /**
     * A group with no offsets may be forgotten, and would then count its generations anew. So its members wait for
     * this.
     */
    void commitFirstOffset(Runnable then) {
        if (!hasOffset) {
            commit(OffsetCommitRequest.builder().generationIdOrMemberEpoch(-1), -1, partitions.get(0), error -> {
                if (error == ErrorCode.NONE && !hasOffset) {
                    hasOffset = true;
                    then.run();
                }
            });
            world.clock.afterMillis(200, () -> commitFirstOffset(then));
        }
    }

    /**
     * Commits an offset that has not been used before.
     *
     * @param sender a request that names the member
     * @param generation as {@link GroupHistory#commit} takes it
     */
    void commit(OffsetCommitRequest.Builder sender, int generation, Partition partition, Consumer<ErrorCode> then) {
        long offset = nextOffset++;
        Commit commit = history.commit(generation, partition, offset);
        OffsetCommitRequest request = sender.groupId(groupId)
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
                coordinator -> coordinator.commit(
                        request,
                        response -> answer.accept(ErrorCode.of(
                                response.topics().get(0).partitions().get(0).errorCode()))),
                answer);
    }

    void fetchAny() {
        fetch(world.anyOf(partitions), () -> {});
    }

    /** Calls whichever node takes itself for the coordinator. Both callbacks run on that node. */
    void ask(Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        onCoordinatorNode(groups -> groups.with(groupId, action, otherwise));
    }

    /** For a cluster that has healed. Fetches every offset once more, and judges the whole history. */
    void check() {
        Set<Partition> answered = new HashSet<>();
        boolean answeredAll = world.clock.runUntil(
                () -> {
                    partitions.forEach(partition -> fetch(partition, () -> answered.add(partition)));
                    return answered.size() == partitions.size();
                },
                20_000);
        assertThat(answeredAll)
                .as("the offsets of group %s can be fetched", groupId)
                .isTrue();
        assertThat(checker.check(List.of()).anomalies()).isEmpty();
    }

    /** Any answer counts, since a coordinator must prove its leadership before it gives one. */
    private void fetch(Partition partition, Runnable then) {
        OffsetFetch fetch = history.fetch(partition);
        List<OffsetFetchRequestTopics> asked =
                List.of(new OffsetFetchRequestTopics(partition.topic(), Message.NO_UUID, List.of(partition.index())));
        onCoordinatorNode(groups -> groups.withCurrent(
                groupId,
                coordinator -> {
                    long offset = coordinator
                            .fetch(groupId, asked, false)
                            .get(0)
                            .partitions()
                            .get(0)
                            .committedOffset();
                    world.reply(() -> {
                        fetch.returned(offset);
                        then.run();
                    });
                },
                error -> {}));
    }

    private void onCoordinatorNode(Consumer<GroupCoordinators> request) {
        world.anyLeader(id).ifPresent(process -> process.loop.execute(() -> request.accept(process.groups)));
    }
}
