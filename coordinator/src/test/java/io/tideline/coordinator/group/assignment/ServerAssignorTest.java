package io.tideline.coordinator.group.assignment;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.assignment.TopicSubscribers.Cohort;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ServerAssignorTest {
    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("seeds", 100));
    }

    @Test
    void uniformMovesOnlyANewcomersShareAndOnlyToIt() {
        Map<String, Set<PartitionId>> before = Map.of();
        for (int members = 1; members <= 12; members++) {
            Map<String, Set<PartitionId>> after = ServerAssignor.UNIFORM.assign(threeTopicsFor(members), before);

            assertThat(after.get("m" + (members - 1))).hasSize(31 / members);
            before.forEach((member, share) -> assertThat(share).containsAll(after.get(member)));
            before = after;
        }
    }

    @Test
    void uniformTakesNothingFromThoseThatStayWhenOneLeaves() {
        Map<String, Set<PartitionId>> before = ServerAssignor.UNIFORM.assign(threeTopicsFor(12), Map.of());
        for (int members = 11; members >= 1; members--) {
            Map<String, Set<PartitionId>> earlier = before;
            before = ServerAssignor.UNIFORM.assign(threeTopicsFor(members), earlier);

            before.forEach((member, share) -> assertThat(share).containsAll(earlier.get(member)));
        }
    }

    @Test
    void rangeSplitsEqualTopicsAlike() {
        List<Cohort> cohorts = List.of(new Cohort(List.of("c", "a")), new Cohort(List.of("b")));

        Map<String, Set<PartitionId>> shares = ServerAssignor.RANGE.assign(
                List.of(new TopicSubscribers(topic(0), 7, cohorts), new TopicSubscribers(topic(1), 7, cohorts)),
                Map.of());

        assertThat(shares.get("a")).map(PartitionId::index).containsExactlyInAnyOrder(0, 0, 1, 1, 2, 2);
        assertThat(shares.get("b")).map(PartitionId::index).containsExactlyInAnyOrder(3, 3, 4, 4);
        assertThat(shares.get("c")).map(PartitionId::index).containsExactlyInAnyOrder(5, 5, 6, 6);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void anySubscriptionsAreCoveredOnceAndAssigningAgainMovesNothing(long seed) {
        Random random = new Random(seed);
        Map<String, Set<PartitionId>> before = ServerAssignor.RANGE.assign(randomTopics(random), Map.of());
        List<TopicSubscribers> topics = randomTopics(random);
        for (ServerAssignor assignor : ServerAssignor.values()) {
            Map<String, Set<PartitionId>> shares = assignor.assign(topics, before);

            assertThat(assignor.assign(topics, shares)).isEqualTo(shares);
            assertThat(shares.values().stream().flatMap(Set::stream))
                    .doesNotHaveDuplicates()
                    .hasSize(topics.stream()
                            .mapToInt(TopicSubscribers::partitions)
                            .sum());
            shares.forEach((member, share) -> share.forEach(partition -> {
                List<String> subscribers =
                        topics.get((int) partition.topicId().getLeastSignificantBits()).cohorts().stream()
                                .flatMap(cohort -> cohort.members.stream())
                                .toList();
                assertThat(subscribers).contains(member);
                if (assignor == ServerAssignor.UNIFORM) {
                    assertThat(subscribers)
                            .allMatch(other ->
                                    shares.getOrDefault(other, Set.of()).size() >= share.size() - 1);
                }
            }));
        }
    }

    private static List<TopicSubscribers> randomTopics(Random random) {
        List<Cohort> cohorts = IntStream.range(0, 5)
                .mapToObj(number -> cohort(number + "m", 1 + random.nextInt(3)))
                .toList();
        List<TopicSubscribers> topics = new ArrayList<>();
        for (int number = 0; number < 6; number++) {
            Cohort certain = cohorts.get(random.nextInt(cohorts.size()));
            topics.add(new TopicSubscribers(
                    topic(number),
                    1 + random.nextInt(15),
                    cohorts.stream()
                            .filter(cohort -> cohort == certain || random.nextInt(3) == 0)
                            .toList()));
        }
        return topics;
    }

    private static List<TopicSubscribers> threeTopicsFor(int members) {
        List<Cohort> all = List.of(cohort("m", members));
        return List.of(
                new TopicSubscribers(topic(0), 20, all),
                new TopicSubscribers(topic(1), 10, all),
                new TopicSubscribers(topic(2), 1, all));
    }

    private static Cohort cohort(String prefix, int members) {
        return new Cohort(
                IntStream.range(0, members).mapToObj(number -> prefix + number).toList());
    }

    private static UUID topic(int number) {
        return new UUID(1, number);
    }
}
