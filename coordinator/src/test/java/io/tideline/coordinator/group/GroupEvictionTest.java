package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.consumer.GroupSubscriptions;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which groups give way on a node that has memory for about thirty. */
class GroupEvictionTest {
    private static final Duration RETENTION = Duration.ofDays(7);
    private static final Duration WEEKEND = Duration.ofDays(2);
    private static final Duration SHORT_LIFE = Duration.ofMinutes(5);
    private static final int FLOOD = 60;

    private final CoordinatorNode node = new CoordinatorNode(RETENTION);

    @Test
    void deadGroupsGiveWayOldestFirstAndStayOutAfterAFailover() {
        for (int number = 0; number < FLOOD; number++) {
            assertThat(commit("once-" + number)).isEqualTo(ErrorCode.NONE);
            idle(Duration.ofHours(2));
        }
        node.restart();

        List<String> left = groups();
        assertThat(left)
                .hasSizeGreaterThan(20)
                .containsExactlyInAnyOrderElementsOf(names("once-", FLOOD - left.size(), FLOOD));
    }

    @Test
    void metersShowTheBudgetAndWhatWasEvicted() {
        flood();
        node.pass(500);

        assertThat(counter("tideline.group.evictions")).isEqualTo(FLOOD - groups().size());
        assertThat(counter("tideline.group.evicted.offsets")).isEqualTo(FLOOD - groups().size());
        assertThat(gauge("tideline.group.memory")).isEqualTo(node.sizeBytes());
        assertThat(gauge("tideline.group.memory.limit")).isEqualTo(CoordinatorNode.MEMORY_BYTES);
    }

    @Test
    void nothingGoesWhileThereIsRoom() {
        names("once-", 0, 20).forEach(this::commit);
        idle(RETENTION.multipliedBy(10));

        runBriefly("billing");

        assertThat(groups()).hasSize(21);
    }

    @Test
    void youngApplicationThatStoppedBeforeAFloodKeepsItsOffsets() {
        runBriefly("billing");

        flood();

        assertKept("billing");
    }

    @Test
    void applicationOutlastsAFloodAfterAWeekendAndAFailover() {
        runOnce("billing");
        idle(WEEKEND);
        node.restart();

        flood();

        assertKept("billing");
    }

    @Test
    void applicationOutlastsAFloodWhoseMembersNeverLeave() {
        runOnce("billing");
        idle(WEEKEND);

        for (String id : names("killed-", 0, FLOOD)) {
            node.groupId = id;
            new TestMember(node).join();
            node.settle();
        }

        assertThat(node.sizeBytes()).isGreaterThan(CoordinatorNode.MEMORY_BYTES / 8 * 7);
        assertKept("billing");
    }

    @Test
    void throwAwayGroupsAreStillKnownAsSuchAfterAFailover() {
        runOnce("billing");
        names("once-", 0, 24).forEach(this::commit);
        idle(WEEKEND);
        node.restart();

        flood();

        assertKept("billing");
        assertThat(groups()).noneMatch(id -> id.startsWith("once-"));
    }

    @Test
    void groupStoredAtClusterVersionOneCountsAsEstablished() {
        node.clusterVersion = ClusterVersion.V1;
        commit("billing");
        node.clusterVersion = ClusterVersion.V2;
        idle(WEEKEND);
        node.restart();

        flood();

        assertKept("billing");
    }

    @Test
    void monthlyJobOutlastsAFlood() {
        runOnce("billing");
        idle(Duration.ofDays(30));

        flood();

        assertKept("billing");
    }

    @Test
    void jobThatHasComeBackOutlastsPodsWithRandomIdsAndIsKnownAfterAFailover() {
        runBriefly("billing");
        idle(Duration.ofHours(3));
        runBriefly("billing");
        node.restart();

        names("pod-", 0, FLOOD).forEach(this::runOnce);

        assertKept("billing");
    }

    @Test
    void serviceThatRanForDaysOutlastsPodsWithRandomIds() {
        runFor("billing", WEEKEND);

        names("pod-", 0, FLOOD).forEach(this::runOnce);

        assertKept("billing");
    }

    @Test
    void podsThatRanForDaysGiveWayBeforeAJobThatHasComeBack() {
        runBriefly("billing");
        idle(WEEKEND);
        runBriefly("billing");

        names("pod-", 0, FLOOD).forEach(id -> runFor(id, WEEKEND));

        assertKept("billing");
    }

    @Test
    void establishedGroupsGiveWayWhenNoOthersCanAndKeepTheirOffsets() {
        List<String> jobs = names("job-", 0, 27);
        jobs.forEach(this::commit);
        idle(WEEKEND);
        jobs.forEach(this::commit);
        idle(WEEKEND);

        commit("newcomer");

        assertThat(commit("newcomer")).isEqualTo(ErrorCode.NONE);
        assertThat(groups()).doesNotContain("job-0").contains("job-26");
        node.groups.with("job-0", coordinator -> {}, loading -> {});
        node.settle();
        assertKept("job-0");
    }

    @Test
    void applicationDoesNotPayForOffsetsThatThrowAwaysHoldInTransactions() {
        runOnce("billing");
        idle(WEEKEND);
        node.setPartitions("orders", 100);

        IntStream.range(0, 50).forEach(any -> commitInTransaction("once", 10));

        assertThat(node.sizeBytes()).isGreaterThan(CoordinatorNode.MEMORY_BYTES / 8 * 7);
        assertKept("billing");
    }

    @Test
    void applicationDoesNotPayForTheRegexesOfThrowAways() {
        runOnce("billing");
        idle(WEEKEND);

        node.groupId = "once";
        for (int number = 0; number < GroupSubscriptions.MAX_WITH_REGEX; number++) {
            TestConsumer consumer = new TestConsumer(node, "member-" + number);
            consumer.subscribe("x".repeat(20) + number);
            consumer.beat();
        }

        assertThat(node.sizeBytes()).isGreaterThan(CoordinatorNode.MEMORY_BYTES / 8 * 7);
        assertKept("billing");
    }

    @Test
    void applicationRejoinsThoughMembersOfNewGroupsHaveTakenAllThatTheyMay() {
        runOnce("billing");
        node.groupId = "classic";
        IntStream.range(0, 5).forEach(any -> join("x".repeat(15_000)));
        IntStream.range(0, 40).forEach(any -> join("orders"));
        node.groupId = "consumer";
        names("member-", 0, 20).forEach(id -> new TestConsumer(node, id).beat());

        runBriefly("billing");
    }

    @Test
    void applicationRejoinsThoughNewGroupsCommitBeforeTheyJoin() {
        runOnce("billing");
        commit("greedy");
        IntStream.range(0, 5).forEach(any -> join("x".repeat(15_000)));
        IntStream.range(0, 40).forEach(any -> join("orders"));

        runBriefly("billing");
    }

    @Test
    void groupsThatRanOnceGiveWayOldestFirstWhenNoOthersCan() {
        for (String id : names("pod-", 0, FLOOD)) {
            runOnce(id);
        }

        assertThat(groups()).containsExactlyInAnyOrderElementsOf(names("pod-", FLOOD - groups().size(), FLOOD));
    }

    @Test
    void groupsThatHaveJustStoppedAreKeptThoughOthersAreRefused() {
        List<String> applications = names("app-", 0, 27);
        applications.forEach(this::commit);
        idle(SHORT_LIFE);
        applications.forEach(this::commit);
        idle(Duration.ofMinutes(50));

        assertThat(names("once-", 0, 5).stream().map(this::commit)).contains(ErrorCode.COORDINATOR_NOT_AVAILABLE);

        assertThat(groups()).containsAll(applications);
    }

    @Test
    void burstOfCommitsFromOutsideLeavesRoomForMembersAndGivesWayAfterAMinute() {
        runOnce("billing");
        idle(WEEKEND);
        List<String> taken = names("once-", 0, FLOOD).stream()
                .filter(id -> commit(id) == ErrorCode.NONE)
                .toList();
        assertThat(taken).hasSizeLessThan(FLOOD);

        runBriefly("newcomer");
        assertThat(groups()).as("they may still be running").containsAll(taken);

        idle(GroupEviction.LONGEST_COMMIT_INTERVAL);
        commit("late");
        assertThat(commit("late")).isEqualTo(ErrorCode.NONE);
        assertKept("billing");
    }

    @Test
    void groupWithAMemberIsNeverEvicted() {
        node.groupId = "billing";
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        member.commit(1);

        crowdWithLongDeadGroups();

        assertKept("billing");
    }

    @Test
    void groupWithOffsetsInAnOpenTransactionIsNeverEvicted() {
        commit("billing");
        assertThat(commitInTransaction("billing", 1)).isEqualTo(ErrorCode.NONE);

        crowdWithLongDeadGroups();

        assertKept("billing");
    }

    @Test
    void evictionUndoesNoCommitThatIsOnItsWayAndTakesNoMoreWhileItWaits() {
        commit("billing");
        names("once-", 0, 25).forEach(this::commit);
        idle(WEEKEND);
        node.followerHangs = true;
        commit("billing");

        names("late-", 0, 2).forEach(this::commit);
        double evicted = counter("tideline.group.evictions");
        long logEnd = logEnd();
        idle(Duration.ofSeconds(1));
        commit("refused");

        assertThat(evicted).isPositive();
        assertThat(logEnd()).isEqualTo(logEnd);
        node.followerHangs = false;
        node.settle();
        assertKept("billing");
    }

    @Test
    void commitsCountWhileTheyWaitForAFollower() {
        runBriefly("billing");
        long before = node.sizeBytes();
        node.followerHangs = true;

        node.commit(1);
        commit("other");

        assertThat(node.sizeBytes()).isGreaterThan(before + Group.BASE_BYTES);
    }

    @Test
    void nothingIsEvictedByAClockThatIsNotTrusted() {
        names("app-", 0, 25).forEach(this::runBriefly);
        node.trustsClock = false;
        idle(RETENTION);

        names("once-", 0, 10).forEach(this::commit);

        assertThat(counter("tideline.group.evictions")).isZero();
    }

    /** None of them is refused. */
    private void flood() {
        names("flood-", 0, FLOOD).forEach(this::runBriefly);
    }

    /** No timer runs meanwhile, so no session ends. */
    private void crowdWithLongDeadGroups() {
        for (String id : names("once-", 0, FLOOD)) {
            node.freeze(RETENTION.toMillis());
            assertThat(commit(id)).isEqualTo(ErrorCode.NONE);
        }
    }

    private void runBriefly(String id) {
        node.groupId = id;
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        assertThat(member.commit(1)).isEqualTo(ErrorCode.NONE);
        member.leave();
    }

    private void runOnce(String id) {
        assertThat(commit(id)).isEqualTo(ErrorCode.NONE);
        idle(SHORT_LIFE);
        assertThat(commit(id)).isEqualTo(ErrorCode.NONE);
    }

    /** With one member all the while. No timer runs meanwhile, so its session does not end. */
    private void runFor(String id, Duration time) {
        node.groupId = id;
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        assertThat(member.commit(1)).isEqualTo(ErrorCode.NONE);
        node.freeze(time.toMillis());
        member.leave();
    }

    private void join(String topic) {
        TestMember member = new TestMember(node);
        member.topics = List.of(topic);
        member.join();
    }

    /** For so many partitions after the first. */
    private ErrorCode commitInTransaction(String id, int partitions) {
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(id)
                .generationIdOrMemberEpoch(-1)
                .topics(List.of(new OffsetCommitRequestTopic(
                        "orders",
                        Message.NO_UUID,
                        IntStream.rangeClosed(1, partitions)
                                .mapToObj(index -> new OffsetCommitRequestPartition(index, 5, -1, ""))
                                .toList())))
                .build();
        OffsetCommitResponse response = node.<OffsetCommitResponse>ask((coordinator, reply) ->
                        coordinator.commit(request, new TransactionalWriter(7, (short) 0), reply))
                .getNow(null);
        return ErrorCode.of(response.topics().get(0).partitions().get(0).errorCode());
    }

    /** From outside the group. */
    private ErrorCode commit(String id) {
        node.groupId = id;
        return node.commit(1).getNow(null);
    }

    private void idle(Duration time) {
        node.freeze(time.toMillis());
        node.settle();
    }

    private void assertKept(String id) {
        node.groupId = id;
        assertThat(node.committed()).as("the offset of %s", id).isOne();
    }

    private List<String> groups() {
        return node.groups.list().orElseThrow().stream()
                .map(ListedGroup::groupId)
                .toList();
    }

    private long logEnd() {
        return node.leaderOf(InternalTopic.OFFSETS.topicName()).log().state().endOffset();
    }

    private double counter(String name) {
        return node.life.meters.get(name).counter().count();
    }

    private long gauge(String name) {
        return (long) node.life.meters.get(name).gauge().value();
    }

    private static List<String> names(String prefix, int from, int toExclusive) {
        return IntStream.range(from, toExclusive)
                .mapToObj(number -> prefix + number)
                .toList();
    }
}
