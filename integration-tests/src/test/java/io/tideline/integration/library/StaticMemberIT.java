package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.Consumer;
import io.tideline.client.GroupProtocol;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionException;
import io.tideline.client.TransactionalProducer;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StaticMemberIT extends WithMembers {
    /** Ours joins first, and so leads a classic group. */
    @Slow
    @ParameterizedTest
    @EnumSource
    void restartKeepsThePartitionsAndDisturbsNobodyWhileUnsubscribingLeaves(GroupProtocol protocol) {
        createTopic(4);
        try (Members kafka = new Members(cluster, group)) {
            Ours before = joinAs("a", protocol);
            awaitShares(4);
            Members.Member theirs = addKafkas(kafka, protocol);
            awaitEach(2, kafka, theirs);
            List<Integer> partitions = before.partitions();
            int generation = theirs.generation();

            close(before);
            assertThat(admin.groups().describe(group).join().members()).hasSize(2);
            Ours after = joinAs("a", protocol);
            TextRecords.spread(cluster, topic, "x");
            kafka.pollUntil("four records", () -> after.poll() + theirs.values().size() >= 4);

            assertThat(after.consumer.commit()).succeedsWithin(Wait.LIMIT);
            assertThat(after.partitions()).isEqualTo(partitions);
            assertThat(theirs.generation()).isEqualTo(generation);
            assertThat(theirs.revoked()).isEmpty();

            after.consumer.unsubscribe();
            assertThat(admin.groups().describe(group).join().members()).hasSize(1);
        }
    }

    @Test
    void successorInTheClassicProtocolFencesAMemberInMidTransactionForGood() {
        createTopic(1);
        write(0, "a");
        Ours old = joinAs("a", GroupProtocol.CLASSIC);
        TransactionalProducer<String, String> producer = producer().buildTransactional(Names.fresh("old"));
        Consumer<String, String> successor =
                consumer().group(group).instanceId("a").manualCommit().build();
        successor.subscribe(topic);

        assertThatThrownBy(() -> waitFor("the record")
                        .until(() -> 0
                                < producer.process(
                                        old.consumer,
                                        Duration.ofMillis(50),
                                        (record, transaction) -> take(successor, 1))))
                .isInstanceOf(TransactionException.class);

        for (int poll = 0; poll < 2; poll++) {
            assertThatThrownBy(old::poll)
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("taken over instance id 'a'");
        }
        assertThat(old.lost).containsExactly(0);
        assertThat(successor.committed().join()).isEmpty();
        close(old);
        assertThat(successor.commit()).succeedsWithin(Wait.LIMIT);
    }

    @Slow
    @Test
    void memberThatHasNotPolledDoesNotTakeItsPlaceBackFromASuccessor() {
        createTopic(1);
        Ours old = join("old", builder -> builder.instanceId("a").maxPollInterval(Duration.ofSeconds(1)));
        awaitShares(1);
        ours.remove(old);
        Ours successor = joinAs("a", GroupProtocol.CLASSIC);
        awaitShares(1);
        waitFor("the old one to give up").until(() -> old.consumer.assignment().isEmpty());

        assertThatThrownBy(() -> old.consumer.poll(Wait.LIMIT)).hasMessageContaining("taken over instance id 'a'");
        write(0, "a");
        pollUntil("the record", () -> successor.values.size() == 1);
    }

    @Slow
    @Test
    void successorInTheConsumerProtocolWaitsUntilTheMemberHasClosed() {
        createTopic(1);
        Ours old = joinAs("a", GroupProtocol.CONSUMER);
        awaitShares(1);
        Ours successor = joinAs("a", GroupProtocol.CONSUMER);
        write(0, "a");
        pollUntil("the record", () -> old.values.size() == 1);
        old.consumer.commit().join();
        write(0, "b");

        close(old);

        pollUntil("the next record", () -> !successor.values.isEmpty());
        assertThat(successor.values).containsExactly("b");
    }

    @Slow
    @ParameterizedTest
    @EnumSource
    void memberThatAnOperatorRemovesCommitsNothingAndJoinsAgain(GroupProtocol protocol) throws Exception {
        createTopic(1);
        write(0, "a");
        Ours member = joinAs("a", protocol);
        pollUntil("the record", () -> member.values.size() == 1);

        try (var operator = org.apache.kafka.clients.admin.Admin.create(
                Map.<String, Object>of("bootstrap.servers", cluster.bootstrapServers()))) {
            operator.removeMembersFromConsumerGroup(
                            group, new RemoveMembersFromConsumerGroupOptions(List.of(new MemberToRemove("a"))))
                    .all()
                    .get();
        }

        assertThat(failureOf(member.consumer.commit())).isInstanceOf(RefusedException.class);
        pollUntil("the record again", () -> member.values.size() == 2);
        assertThat(member.lost).containsExactly(0);
    }

    @Slow
    @ParameterizedTest
    @EnumSource
    void partitionsThatCameWhileItWasAwayAreAssigned(GroupProtocol protocol) {
        createTopic(1);
        Ours before = joinAs("a", protocol);
        awaitShares(1);
        close(before);
        admin.topics().grow(topic, 2).join();
        write(1, "known to its leader");

        joinAs("a", protocol);

        awaitShares(2);
    }

    /** It does not lead, so the leader has to be asked for a round. */
    @Slow
    @ParameterizedTest
    @CsvSource({"CLASSIC,true", "CLASSIC,false", "CONSUMER,true", "CONSUMER,false"})
    void memberThatReturnsWithAnotherTopicGetsThatOne(GroupProtocol protocol, boolean keepsTheOld) {
        createTopic(2);
        TopicPartition other = new TopicPartition(topic + "-other", 0);
        cluster.topics().create(Requests.topic(other.topic(), 1, 3));
        Ours leader = joinAs("leader", protocol);
        awaitShares(2);
        Ours before = joinAs("a", protocol);
        awaitShares(1, 1);
        close(before);

        Ours after = joinAs("a", protocol);
        after.consumer.subscribe(keepsTheOld ? List.of(topic, other.topic()) : List.of(other.topic()));

        pollUntil(
                "the other topic",
                () -> after.consumer.assignment().contains(other) && leader.owned.size() + after.owned.size() == 3);
        assertThat(after.owned).allMatch(partition -> keepsTheOld || partition.equals(other));
        assertThat(leader.lost).isEmpty();
    }

    private Ours joinAs(String instanceId, GroupProtocol protocol) {
        return join(
                instanceId, protocol, options -> options.instanceId(instanceId).manualCommit());
    }
}
