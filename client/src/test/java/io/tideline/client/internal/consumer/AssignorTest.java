package io.tideline.client.internal.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.Assignor;
import io.tideline.client.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.internals.AbstractPartitionAssignor;
import org.junit.jupiter.api.Test;

class AssignorTest {
    @Test
    void overManyTopicsRangeOverloadsTheFirstMemberAndRoundRobinDoesNot() {
        Map<String, Integer> topics =
                IntStream.range(0, 30).boxed().collect(Collectors.toMap(i -> "topic-" + i, i -> 4));
        List<SubscribedMember> members =
                Stream.of("a", "b", "c").map(id -> fresh(id, topics.keySet())).toList();

        assertThat(sizes(Assignors.assign(Assignor.RANGE, members, topics))).containsExactly(60, 30, 30);
        assertThat(sizes(Assignors.assign(Assignor.ROUND_ROBIN, members, topics)))
                .containsExactly(40, 40, 40);
    }

    @Test
    void eagerAssignorsGiveWhatKafkasDo() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Map<String, Integer> topics = topics(random);
            List<SubscribedMember> members = members(random, topics.keySet(), false);

            assertThat(Assignors.assign(Assignor.RANGE, members, topics))
                    .as("seed %s", seed)
                    .isEqualTo(byKafka(new RangeAssignor(), members, topics));
            assertThat(Assignors.assign(Assignor.ROUND_ROBIN, members, topics))
                    .as("seed %s", seed)
                    .isEqualTo(byKafka(new RoundRobinAssignor(), members, topics));
        }
    }

    @Test
    void newcomerGetsItsShareInASecondRoundAndNothingElseMoves() {
        Map<String, Integer> topics = Map.of("t", 9);
        List<SubscribedMember> two = round(List.of(fresh("a", Set.of("t")), fresh("b", Set.of("t"))), topics);
        List<SubscribedMember> first = round(
                Stream.concat(two.stream(), Stream.of(fresh("c", Set.of("t")))).toList(), topics);
        List<SubscribedMember> second = round(first, topics);

        assertThat(first).extracting(member -> member.owned().size()).containsExactly(3, 3, 0);
        assertThat(second).extracting(member -> member.owned().size()).containsExactly(3, 3, 3);
        assertThat(two.get(0).owned()).containsAll(second.get(0).owned());
        assertThat(two.get(1).owned()).containsAll(second.get(1).owned());
    }

    @Test
    void claimFromAnEarlierGenerationGivesWayAndEqualClaimsVoidEachOther() {
        Set<TopicPartition> both = Set.of(new TopicPartition("t", 0));
        SubscribedMember current = new SubscribedMember("b", null, Set.of("t"), both, 5);

        assertThat(StickyAssignment.of(
                        List.of(new SubscribedMember("a", null, Set.of("t"), both, 4), current), Map.of("t", 1)))
                .isEqualTo(Map.of("a", List.of(), "b", List.copyOf(both)));
        assertThat(StickyAssignment.of(
                                List.of(new SubscribedMember("a", null, Set.of("t"), both, 5), current), Map.of("t", 1))
                        .values())
                .allMatch(List::isEmpty);
    }

    @Test
    void stickyRoundsNeverPassAPartitionDirectlyAndSettleEvenly() {
        for (int seed = 0; seed < 1000; seed++) {
            Random random = new Random(seed);
            boolean alike = seed % 2 == 0;
            Map<String, Integer> topics = topics(random);
            List<SubscribedMember> members = new ArrayList<>(round(members(random, topics.keySet(), alike), topics));
            members.remove(random.nextInt(members.size()));
            members.addAll(members(random, topics.keySet(), alike));

            List<SubscribedMember> settled = round(round(members, topics), topics);
            // With different subscriptions, what is freed can make a further move worthwhile.
            settled = alike ? settled : round(round(settled, topics), topics);

            List<SubscribedMember> last = settled;
            assertThat(round(last, topics))
                    .as("seed %s", seed)
                    .extracting(SubscribedMember::owned)
                    .isEqualTo(last.stream().map(SubscribedMember::owned).toList());
            assertThat(last.stream().mapToInt(member -> member.owned().size()).sum())
                    .as("seed %s", seed)
                    .isEqualTo(last.stream()
                            .flatMap(member -> member.topics().stream())
                            .distinct()
                            .mapToInt(topics::get)
                            .sum());
            for (SubscribedMember rich : last) {
                assertThat(last)
                        .as("seed %s", seed)
                        .noneMatch(poor -> poor.owned().size() + 1
                                        < rich.owned().size()
                                && rich.owned().stream()
                                        .anyMatch(partition -> poor.topics().contains(partition.topic())));
            }
        }
    }

    /** The members as they join the next round. */
    private static List<SubscribedMember> round(List<SubscribedMember> members, Map<String, Integer> topics) {
        Map<String, List<TopicPartition>> shares = Assignors.assign(Assignor.COOPERATIVE_STICKY, members, topics);
        assertThat(shares.values().stream().flatMap(List::stream)).doesNotHaveDuplicates();
        for (SubscribedMember member : members) {
            List<TopicPartition> share = shares.get(member.memberId());
            assertThat(share).allMatch(partition -> member.topics().contains(partition.topic()));
            assertThat(members).allMatch(other -> other.equals(member) || Collections.disjoint(other.owned(), share));
        }
        return members.stream()
                .map(member -> new SubscribedMember(
                        member.memberId(), null, member.topics(), Set.copyOf(shares.get(member.memberId())), 1))
                .toList();
    }

    private static Map<String, List<TopicPartition>> byKafka(
            AbstractPartitionAssignor assignor, List<SubscribedMember> members, Map<String, Integer> topics) {
        Map<String, ConsumerPartitionAssignor.Subscription> subscriptions = new HashMap<>();
        for (SubscribedMember member : members) {
            ConsumerPartitionAssignor.Subscription subscription =
                    new ConsumerPartitionAssignor.Subscription(List.copyOf(member.topics()));
            subscription.setGroupInstanceId(Optional.ofNullable(member.instanceId()));
            subscriptions.put(member.memberId(), subscription);
        }
        return assignor.assign(topics, subscriptions).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        share -> share.getValue().stream()
                                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                                .sorted()
                                .toList()));
    }

    private static Map<String, Integer> topics(Random random) {
        return IntStream.rangeClosed(0, random.nextInt(5))
                .boxed()
                .collect(Collectors.toMap(i -> "t" + i, i -> 1 + random.nextInt(12)));
    }

    private static List<SubscribedMember> members(Random random, Set<String> topics, boolean alike) {
        return IntStream.rangeClosed(0, random.nextInt(5))
                .mapToObj(i -> new SubscribedMember(
                        "m" + random.nextLong(),
                        random.nextInt(4) == 0 ? "i" + random.nextLong() : null,
                        topics.stream()
                                .filter(topic -> alike || random.nextInt(3) > 0)
                                .collect(Collectors.toSet()),
                        Set.of(),
                        -1))
                .toList();
    }

    private static SubscribedMember fresh(String id, Set<String> topics) {
        return new SubscribedMember(id, null, topics, Set.of(), -1);
    }

    private static List<Integer> sizes(Map<String, List<TopicPartition>> shares) {
        return new TreeMap<>(shares).values().stream().map(List::size).toList();
    }
}
