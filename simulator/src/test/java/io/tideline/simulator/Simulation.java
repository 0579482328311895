package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.history.Verdict;
import io.tideline.log.state.LogBounds;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.AlterNodeRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One seed's run: faults at random, healing, one lasting fault, healing again, and then the final checks. */
final class Simulation {
    private static final long TURBULENCE_MILLIS = 20_000;
    private static final long HEALING_MILLIS = 150_000;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /**
     * @param givenUp partitions whose every copy of something was destroyed, and which were seen to say so
     * @param trimmed partitions whose start has moved, and {@code purged} those whose tombstones could go
     * @param digest equal for equal runs
     */
    record Outcome(
            int partitions,
            int givenUp,
            int trimmed,
            int purged,
            long acknowledged,
            long commits,
            long transfers,
            int handovers,
            int moves,
            int unclean,
            int upgrades,
            long digest) {}

    private final World world;
    private final Nemesis nemesis;
    private final List<PartitionClients> clients = new ArrayList<>();
    private final ClusterInspector inspector;
    private final Fetcher consumer;
    private final Fetcher committedConsumer;
    private PartitionId offsetsPartition;
    private ClassicGroupClients classicGroup;
    private ConsumerGroupClients consumerGroup;
    private TransactionalClients transactions;
    private long calmAtMillis;

    Simulation(long seed) {
        world = new World(seed);
        nemesis = new Nemesis(world);
        inspector = new ClusterInspector(world);
        consumer = new Fetcher(world, false);
        committedConsumer = new Fetcher(world, true);
    }

    Outcome run() {
        world.network.start();
        world.raft.start();
        world.hosts.forEach(Host::start);
        int replicas = Math.min(3, world.hosts.size());
        Map<String, String> retention = Map.of("retention.ms", world.anyOf(List.of("-1", "-1", "2000", "10000")));
        Topic orders = create("orders", 2, replicas, retention);
        create("audit", 1, 1 + world.random.nextInt(world.hosts.size()), auditSettings());
        create(
                "profiles",
                1,
                replicas,
                world.chance(70)
                        ? Map.of("cleanup.policy", "compact")
                        : Map.of("cleanup.policy", "compact,delete", "retention.ms", "15000"));
        Topic offsets = create(InternalTopic.OFFSETS.definition(), true);
        classicGroup = new ClassicGroupClients(world, offsets, orders);
        offsetsPartition = classicGroup.offsets.id;
        Topic ledger = create(
                new TopicSpec(
                        "ledger",
                        2,
                        replicas,
                        Map.of(),
                        Map.of("cleanup.policy", world.anyOf(List.of("compact", "delete")), "retention.ms", "-1")),
                false);
        transactions = new TransactionalClients(
                world, ledger, create(InternalTopic.TRANSACTIONS.definition(), true), offsets, committedConsumer);
        consumerGroup = new ConsumerGroupClients(world, offsets, List.of(orders, ledger));

        turbulence();
        heal();
        if (world.chance(20)) {
            recreateWhileANodeIsDown("audit");
            heal();
        }
        if (world.hosts.size() >= 3 && clients.stream().noneMatch(one -> inspector.isGivenUp(one.id))) {
            lastingFault();
            heal();
        }
        return verdict();
    }

    private void turbulence() {
        world.turbulent = true;
        world.slowness = world.anyOf(List.of(1, 1, 1, 10, 50, 300));
        int meanGapMillis = world.anyOf(List.of(300, 1_000, 2_500));
        world.note("delays are {} times the usual", world.slowness);
        for (long end = world.clock.nowMillis() + TURBULENCE_MILLIS; world.clock.nowMillis() < end; ) {
            world.clock.run(world.random.nextInt(2 * meanGapMillis));
            nemesis.injectRandomFault();
        }
        world.turbulent = false;
        calmAtMillis = world.clock.nowMillis() + world.longestDelayMillis();
        world.slowness = 1;
    }

    /**
     * Ends every fault, and waits until each partition is whole and takes writes, or is known to have lost records for
     * good.
     */
    private void heal() {
        nemesis.heal();
        world.clock.run(500);
        ask(
                controller -> world.hosts.forEach(
                        host -> controller.alterNode(new AlterNodeRequest(host.id, NodeState.Duty.NORMAL.name()))),
                image -> image.nodes().stream().allMatch(node -> node.state().duty() == NodeState.Duty.NORMAL));
        List<Long> before =
                clients.stream().map(PartitionClients::acknowledgements).toList();
        long classicCommitsBefore = classicGroup.commits();
        long consumerCommitsBefore = consumerGroup.commits();
        long transfersBefore = transactions.commits();
        boolean healed = world.clock.runUntil(
                () -> endLateMaintenance()
                        && inspector.allNodesAreLive()
                        && (inspector.isGivenUp(offsetsPartition)
                                || (inspector.isWhole(offsetsPartition)
                                        && classicGroup.commits() > classicCommitsBefore
                                        && consumerGroup.commits() > consumerCommitsBefore
                                        && consumerGroup.isStable()))
                        && (transactionsAreGivenUp() || transactions.commits() > transfersBefore)
                        && IntStream.range(0, clients.size())
                                .allMatch(i -> inspector.isGivenUp(clients.get(i).id)
                                        || (inspector.isWhole(clients.get(i).id)
                                                && clients.get(i).acknowledgements() > before.get(i))),
                HEALING_MILLIS);
        if (!healed) {
            throw new AssertionError("The cluster did not heal: "
                    + partitions().stream()
                            .map(id ->
                                    id + " " + world.raft.image().partition(id).orElseThrow())
                            .toList());
        }
    }

    /** An entry that a dead controller left in the log can commit after all seemed normal. True if there is none to end. */
    private boolean endLateMaintenance() {
        List<AlterNodeRequest> requests = world.raft.image().nodes().stream()
                .filter(node -> node.state().duty() == NodeState.Duty.MAINTENANCE)
                .map(node -> new AlterNodeRequest(node.id(), NodeState.Duty.NORMAL.name()))
                .toList();
        for (AlterNodeRequest request : requests) {
            world.raft.leader().ifPresent(term -> term.call(controller -> controller.alterNode(request)));
        }
        return requests.isEmpty();
    }

    private void recreateWhileANodeIsDown(String name) {
        if (world.hosts.size() > 1) {
            nemesis.injectUntilHealed(Nemesis.Fault.POWER_CUT, world.anyOf(world.hosts));
        }
        List<PartitionClients> old =
                clients.stream().filter(one -> one.name.topic().equals(name)).toList();
        old.forEach(PartitionClients::abandon);
        clients.removeAll(old);
        DeleteRequest request = new DeleteRequest(Ids.random(world.random), List.of(name), List.of());
        ask(
                controller -> controller.deleteTopics(request),
                image -> image.topic(name).isEmpty());
        create(name, 1, world.hosts.size(), auditSettings());
    }

    private void lastingFault() {
        // What was slowed down finishes, and the last faults' timeouts and back-offs run out.
        world.clock.run(Math.max(0, calmAtMillis - world.clock.nowMillis()) + 3_500);
        long sinceNanos = world.clock.nowNanos();
        nemesis.injectUntilHealed(world.anyOf(Nemesis.LASTING), world.anyOf(world.hosts));
        world.clock.run(LONGEST_PAUSE.toMillis() + 1_000);
        for (PartitionClients one : clients) {
            if (one.name.topic().equals("orders") && !inspector.isGivenUp(one.id)) {
                assertThat(one.history.longestPause(sinceNanos))
                        .as("the pause of %s", one.id)
                        .isLessThanOrEqualTo(LONGEST_PAUSE);
            }
        }
    }

    private Outcome verdict() {
        clients.forEach(PartitionClients::stop);
        classicGroup.stop();
        consumerGroup.stop();
        consumer.stopRewinding();
        committedConsumer.stopRewinding();
        transactions.stop();
        // Requests that were held up may yet open a transaction. None may hang, even after an unclean election.
        world.clock.run(Math.max(0, calmAtMillis - world.clock.nowMillis()) + 2_000);
        if (!world.clock.runUntil(
                () -> Stream.concat(Stream.of(offsetsPartition), transactions.partitions().stream())
                                .anyMatch(id -> inspector.isGivenUp(id) && !inspector.isUnclean(id))
                        || transactions.areSettled(),
                HEALING_MILLIS)) {
            throw new AssertionError("A transaction hangs");
        }
        if (!world.clock.runUntil(() -> unreadPartitions().isEmpty() && replicasAreIdentical(), HEALING_MILLIS)) {
            throw new AssertionError(
                    replicasAreIdentical()
                            ? "A consumer never reached the end of " + unreadPartitions()
                            : "The replicas never became identical");
        }
        consumer.stop();
        committedConsumer.stop();
        // Decided now, since retention may yet delete the damage while the rest is being read.
        List<PartitionId> givenUp =
                partitions().stream().filter(inspector::isGivenUp).toList();
        long acknowledged = 0;
        for (PartitionClients one : clients) {
            if (!givenUp.contains(one.id)) {
                List<Verdict> verdicts =
                        inspector.copies(one).stream().map(one.history::check).toList();
                verdicts.forEach(Verdict::assertIntact);
                acknowledged += verdicts.get(0).acknowledged();
            } else if (inspector.isUnclean(one.id) && inspector.isIdentical(one.id)) {
                inspector.copies(one);
            }
        }
        if (!givenUp.contains(offsetsPartition) && Collections.disjoint(givenUp, transactions.partitions())) {
            transactions.check(inspector);
        }
        if (!givenUp.contains(offsetsPartition)) {
            classicGroup.offsets.check();
            consumerGroup.offsets.check();
        }
        world.clock.run(1_000);
        inspector.assertHoldsNothingBut(partitions());
        List<LogBounds> cleaning =
                partitions().stream().map(inspector::cleaning).toList();
        return new Outcome(
                cleaning.size(),
                (int) givenUp.stream().filter(id -> !inspector.isUnclean(id)).count(),
                (int) cleaning.stream()
                        .filter(bounds -> bounds.startOffset() > 0)
                        .count(),
                (int) cleaning.stream()
                        .filter(bounds -> bounds.purgeFloor() > 0)
                        .count(),
                acknowledged,
                classicGroup.commits() + consumerGroup.commits(),
                transactions.commits(),
                world.invariants.handovers(),
                world.invariants.moves(),
                (int) partitions().stream().filter(inspector::isUnclean).count(),
                world.invariants.upgrades(),
                world.clock.digest());
    }

    private boolean replicasAreIdentical() {
        return partitions().stream()
                .allMatch(id -> (inspector.isGivenUp(id) && !inspector.isUnclean(id)) || inspector.isIdentical(id));
    }

    private List<PartitionId> unreadPartitions() {
        // A transaction whose records or coordinator are destroyed may hold back the last stable offset for good.
        return Stream.concat(
                        consumer.behind().stream(),
                        committedConsumer.behind().stream().filter(id -> !transactionsAreGivenUp()))
                .filter(id -> !inspector.isGivenUp(id))
                .toList();
    }

    private List<PartitionId> partitions() {
        return Stream.of(
                        clients.stream().map(one -> one.id),
                        Stream.of(offsetsPartition),
                        transactions.partitions().stream())
                .flatMap(ids -> ids)
                .toList();
    }

    private boolean transactionsAreGivenUp() {
        return inspector.isGivenUp(offsetsPartition)
                || transactions.partitions().stream().anyMatch(inspector::isGivenUp);
    }

    private Map<String, String> auditSettings() {
        return world.anyOf(List.of(
                Map.of(),
                Map.of(),
                Map.of("min.insync.replicas", "1"),
                Map.of("min.insync.replicas", "1", "unclean.leader.election.enable", "true"),
                Map.of("unclean.leader.election.enable", "true")));
    }

    private Topic create(String name, int partitions, int replicas, Map<String, String> settings) {
        Topic topic = create(new TopicSpec(name, partitions, replicas, Map.of(), settings), false);
        for (int index = 0; index < partitions; index++) {
            clients.add(new PartitionClients(world, topic, index, consumer));
        }
        return topic;
    }

    private Topic create(TopicSpec topic, boolean internal) {
        CreateRequest request = new CreateRequest(
                Ids.random(world.random),
                List.of(topic),
                new TopicDefaults(1, OptionalInt.empty(), OptionalInt.empty()),
                false,
                internal);
        ask(
                controller -> controller.createTopics(request),
                image -> image.topic(topic.name()).isPresent());
        return world.raft.image().topic(topic.name()).orElseThrow();
    }

    private void ask(Consumer<Controller> call, Predicate<ClusterImage> done) {
        boolean answered = world.clock.runUntil(
                () -> {
                    world.raft.leader().ifPresent(term -> term.call(call));
                    return done.test(world.raft.image());
                },
                HEALING_MILLIS);
        assertThat(answered).as("an admin call took effect").isTrue();
    }
}
