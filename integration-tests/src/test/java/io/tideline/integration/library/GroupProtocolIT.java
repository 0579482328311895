package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.CommittedOffset;
import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.GroupProtocol;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionException;
import io.tideline.client.TransactionalProducer;
import io.tideline.client.UnknownTopicException;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Our consumer in the consumer protocol, and what has to hold in both protocols. */
class GroupProtocolIT extends WithMembers {
    @Test
    void sharesAGroupOfTheConsumerProtocolWithKafkasConsumerAndHandsOverAtItsOffsets() {
        createTopic(4);
        List<String> written = new ArrayList<>(TextRecords.spread(cluster, topic, "before"));
        Ours mine = join("a", GroupProtocol.CONSUMER, options -> options.autoCommit(Duration.ofHours(1)));
        pollUntil("four records", () -> mine.values.size() == 4);

        try (Members kafka = new Members(cluster, group)) {
            Members.Member theirs = addKafkas(kafka, GroupProtocol.CONSUMER);
            awaitEach(2, kafka, theirs);
            written.addAll(TextRecords.spread(cluster, topic, "after"));
            kafka.pollUntil("eight records", () -> mine.poll() + theirs.values().size() >= 8);

            assertThat(Stream.concat(mine.values.stream(), theirs.values().stream()))
                    .containsExactlyInAnyOrderElementsOf(written);
            assertThat(mine.revoked).isEqualTo(theirs.partitions());
            close(mine);
            assertThat(admin.groups().describe(group).join().members()).hasSize(1);
        }
    }

    @Slow
    @Test
    void transactionsShowEachResultOnceWhileMembersComeAndGo() {
        createTopic(4);
        String results = topic + "-results";
        cluster.topics().create(Requests.topic(results, 1, 3));
        List<String> written = new ArrayList<>();
        Map<Ours, TransactionalProducer<String, String>> workers = new LinkedHashMap<>();
        AtomicInteger processed = new AtomicInteger();

        for (String name : List.of("a", "b", "c", "d")) {
            if (ours.size() == 2) {
                workers.remove(ours.get(0));
                close(ours.get(0));
            }
            written.addAll(TextRecords.spread(cluster, topic, name + 1, name + 2, name + 3));
            workers.put(
                    join(
                            name,
                            GroupProtocol.CONSUMER,
                            options -> options.manualCommit().maxPollRecords(1)),
                    producer().buildTransactional(Names.fresh(name)));
            waitFor("even shares and all records")
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> {
                        workers.forEach((member, producer) -> processed.addAndGet(producer.process(
                                member.consumer,
                                Duration.ofMillis(5),
                                (record, transaction) -> transaction.send(results, record.value()))));
                        return processed.get() >= written.size()
                                && ours.stream()
                                        .allMatch(member -> member.partitions().size() == 4 / ours.size());
                    });
        }

        assertThat(TextRecords.committed(cluster, results)).containsExactlyInAnyOrderElementsOf(written);
        assertThat(admin.groups().offsets(group).join().values()).containsExactly(12L, 12L, 12L, 12L);
    }

    @Slow
    @Test
    void memberThatStopsPollingLeavesAndItsTransactionAborts() {
        createTopic(1);
        write(0, "a");
        Ours slow = join(
                "slow",
                GroupProtocol.CONSUMER,
                options -> options.manualCommit().maxPollInterval(Duration.ofSeconds(2)));
        TransactionalProducer<String, String> producer = producer().buildTransactional(Names.fresh("slow"));

        assertThatThrownBy(() -> waitFor("the record")
                        .until(() -> 0
                                < producer.process(slow.consumer, Duration.ofMillis(50), (record, transaction) -> {
                                    transaction.send(topic, "late");
                                    waitFor("the member to leave")
                                            .until(() -> admin.groups()
                                                    .describe(group)
                                                    .join()
                                                    .members()
                                                    .isEmpty());
                                })))
                .isInstanceOfSatisfying(
                        TransactionException.class,
                        e -> assertThat(e.outcome()).isEqualTo(TransactionException.Outcome.ABORTED));

        pollUntil("the record again", () -> !slow.values.isEmpty());
        assertThat(slow.lost).containsExactly(0);
        assertThat(TextRecords.committed(cluster, topic)).containsExactly("a");
    }

    @Slow
    @Test
    void followsItsSubscriptionAndTopicsThatAppearOrGrow() {
        createTopic(1);
        TopicPartition later = new TopicPartition(topic + "-later", 0);
        Consumer<String, String> consumer = connect(options -> options.metadataMaxAge(Duration.ofMillis(100)))
                .consumer(Deserializer.string(), Deserializer.string())
                .group(group)
                .groupProtocol(GroupProtocol.CONSUMER)
                .serverAssignor("range")
                .build();

        consumer.subscribe(Pattern.compile(topic + "(-later)?"));
        awaitAssignment(consumer, partition(0));
        cluster.topics().create(Requests.topic(later.topic(), 1, 3));
        admin.topics().grow(topic, 2).join();
        awaitAssignment(consumer, partition(0), partition(1), later);
        consumer.subscribe(later.topic());
        awaitAssignment(consumer, later);
    }

    @Slow
    @ParameterizedTest
    @EnumSource
    void topicThatIsMissingOrDeletedDoesNotStopTheOthers(GroupProtocol protocol) {
        createTopic(1);
        TopicPartition other = new TopicPartition(topic + "-other", 0);
        Consumer<String, String> consumer =
                consumer().group(group).groupProtocol(protocol).manualCommit().build();
        Consumer<String, String> alone =
                consumer().group(group + "-alone").groupProtocol(protocol).build();
        consumer.subscribe(topic, other.topic());
        alone.subscribe(other.topic());
        write(0, "a");
        assertThat(values(consumer, 1)).containsExactly("a");

        // It has begun later, so by its exception both have given the topic up.
        assertThatThrownBy(() -> take(alone, 1)).isInstanceOf(UnknownTopicException.class);
        write(0, "b");
        assertThat(values(consumer, 1)).containsExactly("b");
        consumer.commit().join();

        cluster.topics().create(Requests.topic(other.topic(), 1, 3));
        producer().build().send(other.topic(), "found").join();
        assertThat(values(consumer, 1)).containsExactly("found");

        write(0, "c");
        assertThat(values(consumer, 1)).containsExactly("c");
        cluster.topics().delete(other.topic());
        assertThat(consumer.commit()).succeedsWithin(Wait.LIMIT);
        assertThat(admin.groups().offsets(group).join()).containsEntry(partition(0), 3L);
        awaitAssignment(consumer, partition(0));
        write(0, "d");
        assertThat(values(consumer, 1)).containsExactly("d");
    }

    @Test
    void assignorThatTheClusterLacksComesOutOfPoll() {
        createTopic(1);
        Ours picky = join("picky", GroupProtocol.CONSUMER, options -> options.serverAssignor("fairest"));

        assertThatThrownBy(() -> take(picky.consumer, 1))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("fairest");
    }

    @Slow
    @TidelineOnly("Kafka lets a group mix the protocols")
    @ParameterizedTest
    @CsvSource({"CLASSIC,CONSUMER", "CONSUMER,CLASSIC"})
    void memberOfTheOtherProtocolIsToldSoAndJoinsOnceTheGroupIsEmpty(GroupProtocol running, GroupProtocol coming) {
        createTopic(1);
        Ours old = join("old", running, options -> options);
        awaitShares(1);
        Ours early = join("early", coming, options -> options);

        assertThatThrownBy(() -> take(early.consumer, 1))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("protocol");

        close(old);
        waitFor("the partition")
                .ignoreException(RefusedException.class)
                .until(() -> early.poll() == 0 && !early.partitions().isEmpty());
    }

    @Slow
    @ParameterizedTest
    @EnumSource
    void staticMemberCarriesOnBesideKafkasWhenTheCoordinatorStops(GroupProtocol protocol) {
        createTopic(4);
        try (Members kafka = new Members(cluster, group)) {
            Members.Member theirs = addKafkas(kafka, protocol);
            Ours mine = join("a", protocol, options -> options.instanceId("a").manualCommit());
            awaitEach(2, kafka, theirs);
            List<Integer> revoked = List.copyOf(mine.revoked);
            cluster.topics().awaitFullIsr("__consumer_offsets");

            cluster.node(admin.groups().describe(group).join().coordinator()).stop();

            TextRecords.spread(cluster, topic, "after");
            kafka.pollUntil("four records", () -> mine.poll() + theirs.values().size() >= 4);
            assertThat(mine.consumer.commit()).succeedsWithin(Wait.LIMIT);
            assertThat(mine.consumer.committed().join().values())
                    .extracting(CommittedOffset::offset)
                    .containsExactly(1L, 1L);
            assertThat(mine.revoked).isEqualTo(revoked);
            assertThat(mine.lost).isEmpty();
            theirs.close();
            awaitShares(4);
        }
    }
}
