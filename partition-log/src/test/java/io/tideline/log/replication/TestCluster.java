package io.tideline.log.replication;

import io.tideline.log.fake.TaskQueue;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.version.ClusterVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Three nodes with one partition. A leads it, all three are in sync, and the minimum is two. */
final class TestCluster {
    final Random random;
    final long lagLimitMillis;
    final TestNode a = new TestNode(this, 1);
    final TestNode b = new TestNode(this, 2);
    final TestNode c = new TestNode(this, 3);
    final List<TestNode> nodes = List.of(a, b, c);
    final TestNetwork network = new TestNetwork();
    final ScriptedController controller = new ScriptedController(update -> nodes.forEach(node -> node.learn(update)));
    final TaskQueue toController = new TaskQueue();

    /** Every proposal that a leader has sent, whether or not it arrived. */
    final List<IsrProposal> proposals = new ArrayList<>();

    ClusterVersion version = ClusterVersion.NEWEST;
    long nowMillis;
    long clockErrorMillis;

    /** Whether {@link #settle} does nothing, leaving a test to run the queues in an order of its own. */
    boolean manual;

    TestCluster(long seed) {
        this(seed, TestNode.LAG_LIMIT_MILLIS);
    }

    TestCluster(long seed, long lagLimitMillis) {
        this.lagLimitMillis = lagLimitMillis;
        random = new Random(seed);
        nodes.forEach(TestNode::start);
        elect(a);
    }

    long wallMillis() {
        return 1_000_000_000 + nowMillis + clockErrorMillis;
    }

    TestNode node(int id) {
        return nodes.get(id - 1);
    }

    List<TaskQueue> queues() {
        List<TaskQueue> queues = new ArrayList<>(network.wires());
        queues.add(toController);
        for (TestNode node : nodes) {
            if (node.isUp()) {
                queues.add(node.metadata);
                queues.addAll(node.life.queues());
            }
        }
        return queues;
    }

    void settle() {
        while (!manual && TaskQueue.drain(queues())) {
            network.redial();
        }
        for (TestNode node : nodes) {
            if (node.isUp() && !node.life.failures.isEmpty()) {
                throw new AssertionError("Node " + node.id + " stopped", node.life.failures.get(0));
            }
        }
    }

    void pass(long millis) {
        for (long end = nowMillis + millis; nowMillis < end; ) {
            for (long step = 0; step < LeaderContext.TICK_MILLIS; step += ReplicationThrottle.TICK_MILLIS) {
                nowMillis += ReplicationThrottle.TICK_MILLIS;
                nodes.forEach(node -> node.fireTimers(nowMillis));
                settle();
            }
        }
    }

    void elect(TestNode node) {
        controller.elect(node.id);
        settle();
    }

    /** Cuts a node's power, and has the controller notice. */
    void kill(TestNode node) {
        node.losePower();
        controller.fence(node.id);
        settle();
    }

    void start(TestNode node) {
        node.start();
        settle();
    }

    /** Holds back everything that one node sends to another. */
    void hold(TestNode from, TestNode to) {
        network.wire(from, to).hold();
    }

    void resume(TestNode from, TestNode to) {
        network.wire(from, to).resume();
        settle();
    }
}
