package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.offsets.NamedPartition;
import io.tideline.coordinator.offsets.OffsetCommit;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.log.replication.LogReplay;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What becomes of a group that has been evicted, on a node that has memory for about thirty. */
class EvictedGroupsTest {
    private static final Duration RETENTION = Duration.ofDays(7);
    private static final long EXPIRY_INTERVAL_MILLIS = 10_000;

    private final CoordinatorNode node = new CoordinatorNode(RETENTION);
    private int crowdSize;

    @Test
    void groupGoesOnWhereItStopped() {
        commit("billing", 41);
        evict("billing");

        assertThat(firstAnswer("billing")).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(committed("billing")).isEqualTo(41);
        assertThat(listed()).contains("billing");
    }

    @Test
    void fetchWaitsForTheReloadAndIsNotRefused() {
        commit("billing", 41);
        evict("billing");

        assertThat(fetch("billing")).isCompletedWithValue(ErrorCode.NONE);
    }

    @Test
    void fetchWaitsForAWhileWhereTheReloadCannotBeWritten() {
        commit("billing", 41);
        evict("billing");
        node.setFollowerFull(true);

        CompletableFuture<ErrorCode> early = fetch("billing");
        node.pass(CoordinatorLog.WAIT_MILLIS);
        assertThat(early).isCompletedWithValue(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);

        CompletableFuture<ErrorCode> later = fetch("billing");
        node.setFollowerFull(false);
        node.pass(2_000);
        assertThat(later).isCompletedWithValue(ErrorCode.NONE);
    }

    @Test
    void waitingFetchIsSentOnWhenTheLeadershipEnds() {
        commit("billing", 41);
        evict("billing");
        node.setFollowerFull(true);
        CompletableFuture<ErrorCode> answer = fetch("billing");

        node.setLeading(0, false);

        assertThat(answer).isCompletedWithValue(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void largeGroupDisplacesAsManyIdleOnesAsItNeeds() {
        node.setPartitions("orders", 150);
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId("large")
                .generationIdOrMemberEpoch(-1)
                .topics(List.of(new OffsetCommitRequestTopic(
                        "orders",
                        Message.NO_UUID,
                        IntStream.range(0, 150)
                                .mapToObj(index -> new OffsetCommitRequestPartition(index, 41, -1, ""))
                                .toList())))
                .build();
        node.<OffsetCommitResponse>ask((coordinator, reply) -> coordinator.commit(request, reply));
        evict("large");
        commit("small", 1);
        evict("small");

        CompletableFuture<ErrorCode> answer = fetch("large");
        node.pass(2_000);

        assertThat(answer).isCompletedWithValue(ErrorCode.NONE);
        assertThat(committed("large")).isEqualTo(41);
    }

    @Test
    void memberThatLeftWhileWritesWereRefusedDoesNotComeBack() {
        node.groupId = "billing";
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        member.commit(41);
        node.setFollowerFull(true);
        member.leave();
        node.setFollowerFull(false);
        evict("billing");

        committed("billing");

        assertThat(node.describe().members()).isEmpty();
    }

    @Test
    void expiryGoesOnUntilNothingIsDue() {
        List<String> ids = names("x".repeat(1_000), 100);
        for (String id : ids) {
            commit(id, 1);
            idle();
        }

        expireAfter(RETENTION.plusDays(1));

        assertThat(offsetsInLog()).containsOnlyKeys(listed());
    }

    @Test
    void newCoordinatorLeavesItInTheLogUntilItIsNamed() {
        commit("billing", 41);
        evict("billing");
        long bytes = node.sizeBytes();

        node.restart();

        assertThat(listed()).doesNotContain("billing");
        assertThat(gauge()).isEqualTo(bytes);
        assertThat(committed("billing")).isEqualTo(41);
    }

    @Test
    void newCoordinatorLoadsAGroupThatHasComeBack() {
        commit("billing", 41);
        evict("billing");
        committed("billing");

        node.restart();

        assertThat(firstAnswer("billing")).isEqualTo(ErrorCode.NONE);
        assertThat(committed("billing")).isEqualTo(41);
    }

    @Test
    void groupKeepsItsGenerationProtocolAndLastTopics() {
        node.groupId = "billing";
        TestConsumer member = new TestConsumer(node, "ann");
        TestConsumer.settle(member);
        member.commit(member.epoch, 41);
        member.leave();
        List<Object> before = List.of(node.describeConsumers(), node.lastRebalance());
        evict("billing");

        committed("billing");

        assertThat(List.of(node.describeConsumers(), node.lastRebalance())).isEqualTo(before);
    }

    @Test
    void reloadThatAFailoverCutShortIsDoneAgain() {
        commit("billing", 41);
        evict("billing");
        append(EvictionRecords.of("billing", new EvictionRecords.Stored(node.nowMillis(), true), node.clusterVersion));
        append(GroupRecords.ofGroup(
                "billing", new StoredGroup("", 0, null, null, 0, List.of(), null, List.of()), node.clusterVersion));

        node.restart();

        assertThat(committed("billing")).isEqualTo(41);
    }

    @Test
    void requestWaitsWhileTheEvictionIsUncommitted() {
        commit("billing", 41);
        node.followerHangs = true;
        GroupCoordinator coordinator = node.now(found -> found);
        coordinator.evicted().evict(coordinator.groups().get(0));

        assertThat(firstAnswer("billing")).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);

        node.followerHangs = false;
        node.settle();
        assertThat(committed("billing")).isEqualTo(41);
    }

    @Test
    void fetchThatAnEvictionOvertakesIsNotToldThatThereIsNoOffset() {
        commit("billing", 41);
        GroupCoordinator coordinator = node.now(found -> found);
        List<ErrorCode> answers = new ArrayList<>();

        node.groups.withCurrent("billing", current -> answers.add(ErrorCode.NONE), answers::add);
        coordinator.evicted().evict(coordinator.groups().get(0));
        node.settle();

        assertThat(answers).containsExactly(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void deletedGroupStaysDeletedAndItsIdCanBeUsedAgain() {
        commit("billing", 41);
        evict("billing");

        assertThat(delete("billing")).isEqualTo(ErrorCode.NONE);

        assertThat(committed("billing")).isEqualTo(-1);
        node.restart();
        assertThat(committed("billing")).isEqualTo(-1);
        commit("billing", 5);
        evict("billing");
        assertThat(committed("billing")).isEqualTo(5);
    }

    @Test
    void reloadedGroupStaysUntilItsClientHasTriedAgain() {
        commit("billing", 41);
        evict("billing");
        firstAnswer("billing");

        names("more-", 10).forEach(id -> commit(id, 1));

        assertThat(firstAnswer("billing")).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void offsetsLastForTheRetentionAfterTheEvictionAndThenLeaveTheLog() {
        commit("weekly", 41);
        commit("dead", 42);
        node.freeze(RETENTION.toMillis());
        evict("weekly");
        evict("dead");
        node.restart();

        expireAfter(RETENTION.minusDays(1));
        assertThat(committed("weekly")).isEqualTo(41);
        assertThat(offsetsInLog()).containsKey("dead");

        expireAfter(Duration.ofDays(2));
        assertThat(offsetsInLog()).containsKey("weekly").doesNotContainKey("dead");
        assertThat(committed("dead")).isEqualTo(-1);
        assertThat(committed("weekly")).isEqualTo(41);
    }

    @Test
    void secondEvictionStartsTheRetentionAgain() {
        commit("weekly", 41);
        evict("weekly");
        expireAfter(RETENTION.minusDays(1));
        committed("weekly");
        evict("weekly");

        expireAfter(Duration.ofDays(2));

        assertThat(committed("weekly")).isEqualTo(41);
    }

    @Test
    void groupWhoseReloadIsUncommittedDoesNotExpire() {
        commit("weekly", 41);
        evict("weekly");
        node.followerHangs = true;
        firstAnswer("weekly");

        expireAfter(RETENTION.plusDays(1));
        node.followerHangs = false;
        node.settle();
        node.restart();

        assertThat(committed("weekly")).isEqualTo(41);
    }

    @Test
    void nothingExpiresByAClockThatIsNotTrusted() {
        commit("weekly", 41);
        evict("weekly");
        node.trustsClock = false;

        expireAfter(RETENTION.multipliedBy(2));

        assertThat(offsetsInLog()).containsKey("weekly");
    }

    @Test
    void atClusterVersionOneNewGroupsAreRefusedInstead() {
        node.clusterVersion = ClusterVersion.V1;
        List<String> taken = new ArrayList<>();
        for (String id : names("once-", 60)) {
            node.groupId = id;
            if (node.commit(1).join() == ErrorCode.NONE) {
                taken.add(id);
            }
            idle();
        }

        assertThat(taken).hasSizeBetween(20, 40);
        assertThat(listed()).isEqualTo(taken);
    }

    @Test
    void groupsThatExceedTheBudgetOfALookupAreLeftToTheNext() {
        List<String> answered = new ArrayList<>();
        EvictedGroupLookup lookup = new EvictedGroupLookup(
                List.of("first", "second", "unknown"), 1, answers -> answered.addAll(answers.keySet()));
        OffsetCommit offset = new OffsetCommit(new UUID(1, 2), 4, 5, "", 6, 2);

        lookup.onOffset("second", new NamedPartition("orders", 0), offset);
        lookup.onOffset("first", new NamedPartition("orders", 0), offset);
        lookup.onOffset("first", new NamedPartition("orders", 1), offset);
        lookup.finish();

        assertThat(answered).containsExactly("first", "unknown");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void threeTimesTheGroupsThatFitKeepEveryCommitThroughFailovers(int seed) {
        Random random = new Random(seed);
        List<String> ids = names("job-", 90);
        Map<String, Long> expected = new HashMap<>();
        for (long step = 0; step < 300; step++) {
            String id = ids.get(random.nextInt(ids.size()));
            switch (random.nextInt(20)) {
                case 0 -> node.restart();
                case 1 -> {
                    delete(id);
                    expected.remove(id);
                }
                case 2, 3, 4, 5, 6 ->
                    assertThat(committed(id)).as("%s at step %d", id, step).isEqualTo(expected.getOrDefault(id, -1L));
                default -> {
                    turnTo(id);
                    if (node.commit(step).join() == ErrorCode.NONE) {
                        expected.put(id, step);
                    }
                }
            }
            idle();
        }

        assertThat(expected).hasSizeGreaterThan(listed().size() * 3 / 2);
        assertThat(gauge()).isLessThan(CoordinatorNode.MEMORY_BYTES);
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 5));
    }

    /** Crowds the node with newer groups until this one has gone. */
    private void evict(String id) {
        for (int round = 0; round < 60 && listed().contains(id); round++) {
            idle();
            commit("crowd-" + crowdSize++, 1);
        }
        assertThat(listed()).doesNotContain(id);
    }

    private void idle() {
        node.freeze(Duration.ofMinutes(10).toMillis());
        node.settle();
    }

    private void expireAfter(Duration time) {
        node.freeze(time.toMillis());
        node.pass(EXPIRY_INTERVAL_MILLIS);
    }

    private ErrorCode firstAnswer(String id) {
        AtomicReference<ErrorCode> answer = new AtomicReference<>(ErrorCode.NONE);
        node.groups.with(id, coordinator -> {}, answer::set);
        node.settle();
        return answer.get();
    }

    private CompletableFuture<ErrorCode> fetch(String id) {
        CompletableFuture<ErrorCode> answer = new CompletableFuture<>();
        node.groups.withCurrent(id, coordinator -> answer.complete(ErrorCode.NONE), answer::complete);
        node.settle();
        return answer;
    }

    /** A reload may have to wait until other groups have been evicted. */
    private void turnTo(String id) {
        node.groupId = id;
        if (firstAnswer(id) != ErrorCode.NONE && !listed().contains(id)) {
            fetch(id);
            node.pass(CoordinatorLog.WAIT_MILLIS);
        }
    }

    private void commit(String id, long offset) {
        turnTo(id);
        assertThat(node.commit(offset)).as("the commit of %s", id).isCompletedWithValue(ErrorCode.NONE);
    }

    private long committed(String id) {
        turnTo(id);
        return node.committed();
    }

    private ErrorCode delete(String id) {
        turnTo(id);
        return node.<ErrorCode>ask((coordinator, reply) -> coordinator.delete(id, reply))
                .join();
    }

    private void append(CoordinatorRecord record) {
        node.leaderOf(InternalTopic.OFFSETS.topicName()).append(GroupSamples.batchOf(record), true);
        node.settle();
    }

    /** What compaction would leave, by group. */
    private Map<String, OffsetCommit> offsetsInLog() {
        Map<String, OffsetCommit> latest = new HashMap<>();
        GroupRecordReader reader = new GroupRecordReader() {
            @Override
            public void onOffset(String groupId, NamedPartition partition, OffsetCommit offset) {
                latest.compute(groupId, (id, earlier) -> offset);
            }
        };
        LogReplay.Reader replay = new LogReplay.Reader() {
            @Override
            public void restart() {
                latest.clear();
            }

            @Override
            public void read(RecordBatch batch) {
                batch.forEachRecord(reader::readRecord);
            }

            @Override
            public void finish() {}
        };
        new LogReplay(node.leaderOf(InternalTopic.OFFSETS.topicName()), node::schedule, replay).step();
        node.settle();
        return latest;
    }

    private List<String> listed() {
        return node.groups.list().orElseThrow().stream()
                .map(ListedGroup::groupId)
                .toList();
    }

    private long gauge() {
        node.pass(500);
        return (long) node.life.meters.get("tideline.group.memory").gauge().value();
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
    }
}
