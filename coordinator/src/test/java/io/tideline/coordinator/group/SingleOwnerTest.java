package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Members of the consumer protocol come, go and die while answers are lost, topics change, and the coordinator is
 * replaced or loses power with writes under way. No partition may have two owners, and no live member be fenced.
 */
class SingleOwnerTest {
    private static final List<String> TOPICS = List.of("orders", "offers", "refunds");
    private static final int STEPS = 500;

    private final CoordinatorNode node = new CoordinatorNode();
    private final List<TestConsumer> members = new ArrayList<>();
    private final Map<TestConsumer, CompletableFuture<ConsumerGroupHeartbeatResponse>> asked = new HashMap<>();
    private Random random;
    private int started;

    static LongStream seeds() {
        return LongStream.range(0, Integer.getInteger("seeds", 40));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void noPartitionHasTwoOwnersAndInTheEndEachHasOne(long seed) {
        random = new Random(seed);
        for (int step = 0; step < STEPS; step++) {
            disturb();
            if (!members.isEmpty()) {
                act(members.get(random.nextInt(members.size())));
            }
            assertThat(members.stream().flatMap(member -> member.owned.stream()))
                    .as("what is being read at step %d", step)
                    .doesNotHaveDuplicates();
        }

        TOPICS.forEach(topic -> node.setPartitions(topic, 20));
        start(null).subscribe("", TOPICS.toArray(String[]::new));
        calm(CoordinatorNode.CONSUMER_SESSION.toMillis() + 2_000);

        assertThat(members.stream().flatMap(member -> member.owned.stream()))
                .doesNotHaveDuplicates()
                .hasSize(60);
        assertThat(node.describeConsumers().groupState()).isEqualTo("Stable");
    }

    private void disturb() {
        switch (random.nextInt(60)) {
            case 0, 1, 2 -> start(random.nextInt(3) == 0 ? "instance" + started : null);
            case 3 -> stopOne();
            case 4 -> {
                if (!members.isEmpty()) {
                    members.remove(random.nextInt(members.size()));
                }
            }
            case 5, 6 -> {
                node.restart();
                asked.values().removeIf(answer -> !answer.isDone());
            }
            case 7 -> node.reelect();
            case 8 -> node.followerHangs = true;
            case 9, 10 -> node.followerHangs = false;
            case 11 -> changeTopic();
            case 12 -> calm(random.nextInt(4) * 1_000L);
            default -> {
                if (random.nextBoolean()) {
                    node.settle();
                }
            }
        }
    }

    private void act(TestConsumer member) {
        CompletableFuture<ConsumerGroupHeartbeatResponse> answer = asked.get(member);
        if (random.nextInt(4) == 0) {
            member.obey();
        } else if (answer == null) {
            if (random.nextInt(20) == 0) {
                subscribe(member);
            }
            asked.put(member, member.send(member.request()));
        } else if (random.nextInt(8) == 0) {
            asked.remove(member);
        } else if (answer.isDone()) {
            assertThat(member.receive(asked.remove(member).join()))
                    .isIn(
                            ErrorCode.NONE,
                            ErrorCode.COORDINATOR_LOAD_IN_PROGRESS,
                            ErrorCode.COORDINATOR_NOT_AVAILABLE,
                            ErrorCode.NOT_COORDINATOR);
        }
    }

    private TestConsumer start(String instanceId) {
        TestConsumer member = new TestConsumer(node, "m" + started++);
        member.instanceId = instanceId;
        member.assignor = random.nextInt(3) == 0 ? "range" : "uniform";
        subscribe(member);
        members.add(member);
        return member;
    }

    /** A static member is started again. */
    private void stopOne() {
        if (!members.isEmpty()) {
            node.followerHangs = false;
            node.settle();
            TestConsumer member = members.remove(random.nextInt(members.size()));
            member.leave();
            if (member.instanceId != null) {
                start(member.instanceId);
            }
        }
    }

    private void subscribe(TestConsumer member) {
        switch (random.nextInt(3)) {
            case 0 -> member.subscribe("o.*");
            case 1 -> member.subscribe("", "orders", "refunds");
            default -> member.subscribe("", TOPICS.get(random.nextInt(TOPICS.size())));
        }
    }

    private void changeTopic() {
        String name = TOPICS.get(random.nextInt(TOPICS.size()));
        int count =
                node.image().topic(name).map(topic -> topic.partitions().size()).orElse(0);
        node.setPartitions(name, count > 10 || random.nextInt(5) == 0 ? 0 : count + 1 + random.nextInt(5));
    }

    /** Time passes only here, where every live member is heard. */
    private void calm(long millis) {
        node.followerHangs = false;
        node.settle();
        asked.clear();
        for (long passed = 0; passed < millis; passed += 500) {
            TestConsumer.settle(members.toArray(TestConsumer[]::new));
            node.pass(500);
        }
    }
}
