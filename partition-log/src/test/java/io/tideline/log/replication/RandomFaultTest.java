package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.replication.TestNode.Write;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Writes through power cuts, false fencing, needless elections, lost connections and stalls of every thread and wire, in
 * a random interleaving. {@code -Dseeds=N} runs more.
 */
class RandomFaultTest {
    private final Map<String, Write> writes = new LinkedHashMap<>();
    private TestCluster cluster;
    private Random random;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 30));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyAcknowledgedRecordEndsUpAtItsOffsetOnEveryReplica(int seed) {
        cluster = new TestCluster(seed);
        random = cluster.random;
        cluster.manual = true;
        for (int step = 0; step < 1_500; step++) {
            act(cluster.nodes.get(random.nextInt(3)));
            for (int i = random.nextInt(60); i > 0; i--) {
                anyQueue().runOne();
            }
        }
        heal();

        TestNode leader = cluster.node(cluster.controller.leader());
        writes.put("after healing", leader.write("after healing"));
        assertThat(writes.get("after healing").outcome).isEqualTo(CommitOutcome.COMMITTED);
        assertThat(cluster.controller.isr()).hasSize(3);
        List<String> log = leader.values();
        assertThat(log).doesNotHaveDuplicates();
        assertThat(cluster.nodes).allSatisfy(node -> assertThat(node.values()).isEqualTo(log));
        writes.forEach((value, write) -> {
            if (write.outcome == CommitOutcome.COMMITTED) {
                assertThat(log.get((int) write.offset())).isEqualTo(value);
            } else if (write.result instanceof AppendResult.Refused) {
                assertThat(log).doesNotContain(value);
            }
        });
    }

    private void act(TestNode node) {
        int dice = random.nextInt(100);
        if (dice < 60) {
            if (node.leader() != null) {
                String value = Batches.padded("record " + writes.size(), random.nextInt(4_000));
                writes.put(value, node.write(value));
            }
        } else if (dice < 72) {
            cluster.pass(random.nextInt(600));
            cluster.network.redial();
        } else if (dice < 78) {
            anyQueue().hold();
        } else if (dice < 82) {
            cluster.queues().forEach(TaskQueue::resume);
        } else if (dice < 84) {
            cluster.network.reset(node);
        } else if (dice < 85 && node.isUp()) {
            node.losePower();
        } else if (dice < 86 || !node.isUp()) {
            cluster.controller.fence(node.id);
            revive(node);
        } else if ((dice < 90 || cluster.controller.leader() < 0) && isElectable(node)) {
            cluster.elect(node);
        }
    }

    private void heal() {
        cluster.manual = false;
        cluster.nodes.stream().filter(node -> !node.isUp()).forEach(this::revive);
        cluster.queues().forEach(TaskQueue::resume);
        cluster.settle();
        cluster.elect(
                cluster.nodes.stream().filter(this::isElectable).findFirst().orElseThrow());
        cluster.pass(1_000);
    }

    private void revive(TestNode node) {
        if (node.isUp()) {
            node.register();
        } else {
            node.start();
        }
    }

    private boolean isElectable(TestNode node) {
        return cluster.controller.isLive(node.id) && cluster.controller.isr().contains(node.id);
    }

    private TaskQueue anyQueue() {
        List<TaskQueue> queues = cluster.queues();
        return queues.get(random.nextInt(queues.size()));
    }
}
