package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.Assignor;
import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.GroupAdmin;
import io.tideline.client.RebalanceListener;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.integration.fixture.Brisk;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.TextRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupIT extends WithLibrary {
    private static final Map<Assignor, Class<?>> KAFKAS = Map.of(
            Assignor.RANGE,
            RangeAssignor.class,
            Assignor.ROUND_ROBIN,
            RoundRobinAssignor.class,
            Assignor.COOPERATIVE_STICKY,
            CooperativeStickyAssignor.class);

    private final List<Ours> ours = new ArrayList<>();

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
            kafka.pollUntil("two partitions each", () -> {
                mine.poll();
                assertThat(mine.partitions()).noneMatch(theirs.partitions()::contains);
                return mine.partitions().size() == 2 && theirs.partitions().size() == 2;
            });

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
                        self.get().seek(partition(0), 1);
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
                .sessionTimeout(Duration.ofMillis(Brisk.MIN_SESSION_MS - 1))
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

    private Ours join(String name, UnaryOperator<ConsumerBuilder<String, String>> options) {
        Ours member = new Ours();
        // The session outlasts any wait, so that a timeout cannot stand in for a leave.
        member.consumer = options.apply(connect(client -> client.clientId(name))
                        .consumer(Deserializer.string(), Deserializer.string())
                        .group(group)
                        .sessionTimeout(Duration.ofMillis(Brisk.MAX_SESSION_MS))
                        .onRebalance(member))
                .build();
        member.consumer.subscribe(topic);
        ours.add(member);
        return member;
    }

    private void awaitShares(Integer... sizes) {
        pollUntil(
                "shares of " + List.of(sizes),
                () -> ours.stream()
                        .map(member -> member.partitions().size())
                        .toList()
                        .equals(List.of(sizes)));
    }

    private void pollUntil(String what, Callable<Boolean> condition) {
        waitFor(what).pollInterval(Duration.ofMillis(1)).until(() -> {
            ours.forEach(Ours::poll);
            return condition.call();
        });
    }

    /** Its poll fails if it is given a partition that another of ours still owns. */
    private final class Ours implements RebalanceListener {
        final List<String> values = new ArrayList<>();
        final List<Integer> revoked = new ArrayList<>();
        final List<Integer> lost = new ArrayList<>();
        private final Set<TopicPartition> owned = new TreeSet<>();
        Consumer<String, String> consumer;

        @Override
        public void onAssigned(Set<TopicPartition> partitions) {
            assertThat(ours).allMatch(other -> Collections.disjoint(other.owned, partitions));
            owned.addAll(partitions);
        }

        @Override
        public void onRevoked(Set<TopicPartition> partitions) {
            owned.removeAll(partitions);
            partitions.forEach(partition -> revoked.add(partition.partition()));
        }

        @Override
        public void onLost(Set<TopicPartition> partitions) {
            owned.removeAll(partitions);
            partitions.forEach(partition -> lost.add(partition.partition()));
        }

        List<Integer> partitions() {
            return owned.stream().map(TopicPartition::partition).toList();
        }

        /** Returns how many records it has had in all. */
        int poll() {
            consumer.poll(Duration.ofMillis(5)).forEach(record -> values.add(record.value()));
            return values.size();
        }
    }
}
