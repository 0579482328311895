package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node with memory for about thirty groups of its own, and as many of another node's, comes to hold more. */
class GroupFailoverMemoryTest {
    private static final Duration MONTH = Duration.ofDays(30);
    private static final int PARTITIONS = 3;

    private final CoordinatorNode node = new CoordinatorNode(Duration.ofDays(7));

    @BeforeEach
    void leadNothing() {
        node.setPartitions(InternalTopic.OFFSETS.topicName(), PARTITIONS);
        for (int index = 0; index < PARTITIONS; index++) {
            node.setLeading(index, false);
        }
    }

    @Test
    void failoverEvictsNothingAndEveryJobCanStart() {
        List<String> theirs = leaveJobsOfAnotherNode(1, 26);
        node.setLeading(0, true);
        List<String> ours = runJobs(0, 24);
        node.freeze(MONTH.toMillis());

        node.setLeading(1, true);

        runBriefly(ours.get(0));
        runBriefly(theirs.get(0));
        assertKept(ours);
        assertKept(theirs);
    }

    @Test
    void partitionThatDoesNotFitWaitsUntilItDoes() {
        List<String> first = leaveJobsOfAnotherNode(1, 25);
        List<String> second = leaveJobsOfAnotherNode(2, 25);
        node.setLeading(0, true);
        List<String> ours = runJobs(0, 25);

        node.setLeading(1, true);
        node.setLeading(2, true);
        node.pass(1_000);

        assertThat(unavailability(second)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(gauge("tideline.group.memory")).isLessThan(2 * CoordinatorNode.MEMORY_BYTES);
        assertThat(gauge("tideline.group.waiting.partitions")).isOne();
        assertKept(ours);
        assertKept(first);

        node.setLeading(1, false);
        node.pass(1_000);

        assertKept(second);
        assertThat(gauge("tideline.group.waiting.partitions")).isZero();
    }

    @Test
    void roomIsKeptForOwnPartitionsThatComeBackLater() {
        List<String> first = leaveJobsOfAnotherNode(1, 25);
        List<String> second = leaveJobsOfAnotherNode(2, 25);

        node.setLeading(1, true);
        node.setLeading(2, true);

        assertKept(first);
        assertThat(unavailability(second)).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void successorLetsAPartitionGrowOnlyToItsPartOfWhatThePreferredLeaderCanLoad() {
        node.place(1, 2, 1);
        node.place(2, 2, 1);
        node.setLeading(1, true);

        ids(1, "once-", 60).forEach(this::commit);

        assertThat(node.sizeBytes()).isBetween(CoordinatorNode.MEMORY_BYTES / 4, CoordinatorNode.MEMORY_BYTES / 2);
    }

    @Test
    void nodeLoadsItsOwnPartitionsBeyondItsShareAndKeepsTheirGroupsThroughAFlood() {
        List<String> first = leaveJobsOfAnotherNode(0, 25);
        List<String> second = leaveJobsOfAnotherNode(1, 25);
        List<String> third = leaveJobsOfAnotherNode(2, 25);
        node.freeze(MONTH.toMillis());

        for (int index = 0; index < PARTITIONS; index++) {
            node.place(index, 1, 2);
            node.setLeading(index, true);
        }

        runBriefly("newcomer");
        ids(0, "once-", 30).forEach(this::commit);
        runBriefly(first.get(0));
        List.of(first, second, third).forEach(this::assertKept);
    }

    @Test
    void soleNodeUsesItsWholeShareAndLosesNothingWhenItGetsAReplica() {
        for (int index = 0; index < PARTITIONS; index++) {
            node.place(index, 1);
        }
        node.setLeading(0, true);
        List<String> jobs = runJobs(0, 50);
        node.freeze(MONTH.toMillis());

        node.place(0, 1, 2);

        runBriefly(jobs.get(0));
        assertKept(jobs);
    }

    @Test
    void deadGroupsBeyondTheShareGiveWayToAnInheritedPartition() {
        leaveJobsOfAnotherNode(0, 27);
        leaveJobsOfAnotherNode(1, 27);
        node.freeze(MONTH.toMillis());
        List<String> theirs = leaveJobsOfAnotherNode(2, 25);
        takeOver(0, 1);

        node.setLeading(2, true);
        node.pass(3_000);

        assertKept(theirs);
    }

    @Test
    void deadGroupsBeyondTheShareGiveWayToNewApplications() {
        leaveJobsOfAnotherNode(0, 27);
        leaveJobsOfAnotherNode(1, 27);
        node.freeze(MONTH.toMillis());
        takeOver(0, 1);

        List<String> applications = ids(0, "app-", 9);
        for (String id : applications) {
            runBriefly(id);
            node.freeze(Duration.ofMinutes(5).toMillis());
            runBriefly(id);
            node.pass(1_000);
        }

        assertKept(applications);
    }

    private void takeOver(int... indexes) {
        for (int index : indexes) {
            node.place(index, 1, 2);
            node.setLeading(index, true);
        }
    }

    /** They are admitted as that node would admit them. */
    private List<String> leaveJobsOfAnotherNode(int index, int count) {
        node.setLeading(index, true);
        List<String> jobs = runJobs(index, count);
        node.setLeading(index, false);
        node.place(index, 2, 1);
        return jobs;
    }

    private List<String> runJobs(int index, int count) {
        List<String> jobs = ids(index, "job-", count);
        assertThat(jobs).map(this::commit).containsOnly(ErrorCode.NONE);
        node.freeze(Duration.ofDays(1).toMillis());
        assertThat(jobs).map(this::commit).containsOnly(ErrorCode.NONE);
        return jobs;
    }

    private void runBriefly(String id) {
        node.groupId = id;
        TestMember member = new TestMember(node);
        TestMember.settle(node, member);
        assertThat(member.commit(1)).isEqualTo(ErrorCode.NONE);
        member.leave();
    }

    private ErrorCode commit(String id) {
        node.groupId = id;
        return node.commit(1).getNow(null);
    }

    private void assertKept(List<String> ids) {
        for (String id : ids) {
            node.groupId = id;
            assertThat(node.committed()).as("the offset of %s", id).isOne();
        }
    }

    private ErrorCode unavailability(List<String> ids) {
        AtomicReference<ErrorCode> answer = new AtomicReference<>(ErrorCode.NONE);
        node.groups.with(ids.get(0), ready -> {}, answer::set);
        return answer.get();
    }

    private List<String> ids(int index, String prefix, int count) {
        return node.idsIn(InternalTopic.OFFSETS, index, prefix, count);
    }

    private long gauge(String name) {
        return (long) node.life.meters.get(name).gauge().value();
    }
}
