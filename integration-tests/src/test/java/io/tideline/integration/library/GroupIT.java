package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.Assignor;
import io.tideline.client.Consumer;
import io.tideline.client.GroupAdmin;
import io.tideline.client.RebalanceListener;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.TextRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupIT extends WithMembers {
    private static final Map<Assignor, Class<?>> KAFKAS = Map.of(
            Assignor.RANGE,
            RangeAssignor.class,
            Assignor.ROUND_ROBIN,
            RoundRobinAssignor.class,
            Assignor.COOPERATIVE_STICKY,
            CooperativeStickyAssignor.class);

    /** The first to join leads the group, and so assigns for the other kind. */
    @ParameterizedTest
    @CsvSource({
        "RANGE,true",
        "RANGE,false",
        "ROUND_ROBIN,true",
        "ROUND_ROBIN,false",
        "COOPERATIVE_STICKY,true",
        "COOPERATIVE_STICKY,false"
    })
    void sharesAGroupWithKafkasConsumer(Assignor assignor, boolean oursLeads) {
        createTopic(4);
        try (Members kafka = new Members(cluster, group)) {
            if (oursLeads) {
                join("a", options -> options.assignor(assignor));
                awaitShares(4);
            }
            Members.Member theirs = kafka.add(
                    "b",
                    topic,
                    Map.of(
                            ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                            KAFKAS.get(assignor).getName()));
            if (!oursLeads) {
                kafka.awaitSharing(4, theirs);
                join("a", options -> options.assignor(assignor));
            }
            Ours mine = ours.get(0);
            awaitEach(2, kafka, theirs);

            List<String> written = TextRecords.spread(cluster, topic, "x");
            kafka.pollUntil("four records", () -> mine.poll() + theirs.values().size() >= 4);

            assertThat(Stream.concat(mine.values.stream(), theirs.values().stream()))
                    .containsExactlyInAnyOrderElementsOf(written);
            assertThat(oursLeads ? mine.revoked : theirs.revoked())
                    .hasSize(assignor == Assignor.COOPERATIVE_STICKY ? 2 : 4);
            if (assignor != Assignor.COOPERATIVE_STICKY) {
                assertThat(mine.partitions()).containsExactly(0, assignor == Assignor.RANGE ? 1 : 2);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"RANGE", "COOPERATIVE_STICKY"})
    void membersThatComeAndGoReadEveryRecordOnce(Assignor assignor) {
        createTopic(6);
        List<String> written = new ArrayList<>(TextRecords.spread(cluster, topic, "1", "2", "3"));
        Ours a = join("a", options -> options.assignor(assignor).maxPollRecords(1));
        pollUntil("some records", () -> a.values.size() >= 4);
        Ours b = join("b", options -> options.assignor(assignor).maxPollRecords(1));
        awaitShares(3, 3);
        written.addAll(TextRecords.spread(cluster, topic, "4", "5"));
        pollUntil("more records", () -> b.values.size() >= 2);

        b.consumer.commit();
        b.consumer.unsubscribe();
        awaitShares(6, 0);

        pollUntil("all records", () -> a.values.size() + b.values.size() >= written.size());
        assertThat(Stream.concat(a.values.stream(), b.values.stream())).containsExactlyInAnyOrderElementsOf(written);
        b.consumer.subscribe(topic);
        awaitShares(3, 3);
    }

    @Test
    void heartbeatsKeepABusyMemberUntilItsPollIntervalIsOver() {
        createTopic(1);
        write(0, "a");
        Ours slow = join(
                "slow",
                options -> options.sessionTimeout(Duration.ofSeconds(2)).maxPollInterval(Duration.ofSeconds(3)));
        pollUntil("the record", () -> !slow.values.isEmpty());

        waitFor("the member to leave")
                .until(() -> admin.groups().describe(group).join().members().isEmpty());

        admin.groups()
                .describe(group)
                .join()
                .lastRebalance()
                .ifPresent(last -> assertThat(last.cause()).isEqualTo("MEMBER_LEFT"));
        assertThat(failureOf(slow.consumer.commit())).isInstanceOf(RefusedException.class);
        assertThat(slow.consumer.assignment()).isEmpty();
        pollUntil("the record again", () -> slow.values.size() == 2);
        assertThat(slow.lost).containsExactly(0);
        assertThat(slow.revoked).isEmpty();
    }

    @Test
    void listenerCanSeekWhenAssignedAndCommitWhenRevoked() {
        createTopic(1);
        write(0, "a", "b", "c");
        AtomicReference<Consumer<String, String>> self = new AtomicReference<>();
        self.set(consumer()
                .group(group)
                .manualCommit()
                .onRebalance(new RebalanceListener() {
                    @Override
                    public void onAssigned(Set<TopicPartition> partitions) {
                        self.get().seekToEnd(partition(0));
                        self.get().seek(partition(0), self.get().position(partition(0)) - 2);
                    }

                    @Override
                    public void onRevoked(Set<TopicPartition> partitions) {
                        self.get().commit();
                    }
                })
                .build());
        self.get().subscribe(topic);

        assertThat(values(self.get(), 2)).containsExactly("b", "c");
        self.get().close();
        assertThat(admin.groups().offsets(group).join()).isEqualTo(Map.of(partition(0), 3L));
    }

    @Test
    void listenerThatThrowsWhenRevokedPreventsTheAutomaticCommit() {
        createTopic(1);
        write(0, "a");
        Consumer<String, String> consumer = consumer()
                .group(group)
                .autoCommit(Duration.ofHours(1))
                .onRebalance(new RebalanceListener() {
                    @Override
                    public void onRevoked(Set<TopicPartition> partitions) {
                        throw new IllegalStateException("could not flush");
                    }
                })
                .build();
        consumer.subscribe(topic);
        take(consumer, 1);
        consumer.poll(Duration.ZERO);

        assertThatThrownBy(consumer::close).hasMessage("could not flush");
        assertThat(admin.groups().offsets(group).join()).isEmpty();
        assertThat(admin.groups().describe(group).join().members()).isEmpty();
    }

    @Test
    void refusalToJoinComesOutOfPoll() {
        createTopic(1);
        join("a", options -> options);
        awaitShares(1);
        Consumer<String, String> stranger =
                consumer().group(group).assignor(Assignor.ROUND_ROBIN).build();
        Consumer<String, String> hasty = consumer()
                .group(group)
                .sessionTimeout(Duration.ofMillis(FastTimers.MIN_SESSION_MS - 1))
                .build();
        stranger.subscribe(topic);
        hasty.subscribe(topic);

        assertThatThrownBy(() -> take(stranger, 1))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("share no assignor");
        assertThatThrownBy(() -> take(hasty, 1))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("group.min.session.timeout.ms");
    }

    @Test
    void memberThatClosesWhileItsJoinIsHeldLeavesAtOnce() {
        createTopic(2);
        join("busy", options -> options);
        awaitShares(2);
        Ours newcomer = join("newcomer", options -> options);
        waitFor("the join")
                .until(() -> newcomer.poll() == 0
                        && admin.groups().describe(group).join().members().size() == 2);

        newcomer.consumer.close();

        assertThat(admin.groups().describe(group).join().members())
                .extracting(GroupAdmin.Member::clientId)
                .containsExactly("busy");
    }
}
