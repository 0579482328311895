package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.history.Verdict;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.NewTopic;
import io.tideline.metadata.topic.TopicDefaults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One seed's story: faults at random, healing, one lasting fault, healing again, and then the verdict. */
final class Simulation {
    private static final long TURBULENCE_MILLIS = 20_000;
    private static final long HEALING_MILLIS = 150_000;
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /**
     * @param givenUp partitions whose every copy of something was destroyed, and which were seen to say so
     * @param digest equal for equal runs
     */
    record Outcome(int partitions, int givenUp, long acknowledged, long digest) {}

    private final World world;
    private final Nemesis nemesis;
    private final List<Clients> clients = new ArrayList<>();
    private final Survey survey;
    private long calmAtMillis;

    Simulation(long seed) {
        world = new World(seed);
        nemesis = new Nemesis(world);
        survey = new Survey(world);
    }

    Outcome run() {
        world.network.start();
        world.raft.start();
        world.hosts.forEach(Host::start);
        create("orders", 2, Math.min(3, world.hosts.size()));
        create("audit", 1, 1 + world.random.nextInt(world.hosts.size()));

        turbulence();
        heal();
        if (world.chance(20)) {
            makeAgainWhileANodeIsDown("audit");
            heal();
        }
        if (world.hosts.size() >= 3 && clients.stream().noneMatch(one -> survey.isGivenUp(one.id))) {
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
            nemesis.strike();
        }
        world.turbulent = false;
        calmAtMillis = world.clock.nowMillis() + world.longestDelayMillis();
        world.slowness = 1;
    }

    /** Ends every fault, and waits until each partition is whole and takes writes, or is known to be beyond help. */
    private void heal() {
        nemesis.heal();
        world.clock.run(500);
        List<Long> before = clients.stream().map(Clients::acknowledgements).toList();
        boolean healed = world.clock.runUntil(
                () -> survey.allNodesAreLive()
                        && IntStream.range(0, clients.size())
                                .allMatch(i -> survey.isGivenUp(clients.get(i).id)
                                        || (survey.isWhole(clients.get(i).id)
                                                && clients.get(i).acknowledgements() > before.get(i))),
                HEALING_MILLIS);
        if (!healed) {
            throw new AssertionError("The cluster did not heal: "
                    + clients.stream()
                            .map(one -> one.id + " "
                                    + world.raft.image().partition(one.id).orElseThrow())
                            .toList());
        }
    }

    private void makeAgainWhileANodeIsDown(String name) {
        if (world.hosts.size() > 1) {
            nemesis.afflict(Nemesis.Fault.POWER_CUT, world.anyOf(world.hosts));
        }
        List<Clients> old =
                clients.stream().filter(one -> one.name.topic().equals(name)).toList();
        old.forEach(Clients::stop);
        clients.removeAll(old);
        DeleteRequest request = new DeleteRequest(Ids.random(world.random), List.of(name), List.of());
        ask(
                controller -> controller.deleteTopics(request),
                image -> image.topic(name).isEmpty());
        create(name, 1, world.hosts.size());
    }

    private void lastingFault() {
        // What was slowed down finishes, and the last faults' timeouts and back-offs run out.
        world.clock.run(Math.max(0, calmAtMillis - world.clock.nowMillis()) + 3_500);
        long sinceNanos = world.clock.nowNanos();
        nemesis.afflict(world.anyOf(Nemesis.LASTING), world.anyOf(world.hosts));
        world.clock.run(LONGEST_PAUSE.toMillis() + 1_000);
        for (Clients one : clients) {
            if (one.name.topic().equals("orders") && !survey.isGivenUp(one.id)) {
                assertThat(one.history.longestPause(sinceNanos))
                        .as("the pause of %s", one.id)
                        .isLessThanOrEqualTo(LONGEST_PAUSE);
            }
        }
    }

    private Outcome verdict() {
        clients.forEach(Clients::stop);
        if (!world.clock.runUntil(
                () -> clients.stream().allMatch(one -> survey.isGivenUp(one.id) || survey.isIdentical(one.id)),
                HEALING_MILLIS)) {
            throw new AssertionError("The replicas never became identical");
        }
        int givenUp = 0;
        long acknowledged = 0;
        for (Clients one : clients) {
            if (survey.isGivenUp(one.id)) {
                givenUp++;
            } else {
                Verdict verdict = one.history.check(survey.contents(one.id, one.name));
                verdict.assertIntact();
                acknowledged += verdict.acknowledged();
            }
        }
        survey.assertHoldsNothingBut(clients.stream().map(one -> one.id).toList());
        return new Outcome(clients.size(), givenUp, acknowledged, world.clock.digest());
    }

    private void create(String name, int partitions, int replicas) {
        Map<String, String> settings =
                name.equals("audit") && world.chance(40) ? Map.of("min.insync.replicas", "1") : Map.of();
        CreateRequest request = new CreateRequest(
                Ids.random(world.random),
                List.of(new NewTopic(name, partitions, replicas, Map.of(), settings)),
                new TopicDefaults(1, OptionalInt.empty(), OptionalInt.empty()),
                false);
        ask(
                controller -> controller.createTopics(request),
                image -> image.topic(name).isPresent());
        for (int index = 0; index < partitions; index++) {
            clients.add(new Clients(world, world.raft.image().topic(name).orElseThrow(), index));
        }
    }

    private void ask(Consumer<Controller> call, Predicate<ClusterImage> done) {
        boolean answered = world.clock.runUntil(
                () -> {
                    world.raft
                            .leader()
                            .ifPresent(office -> office.process.control.execute(() -> call.accept(office.controller)));
                    return done.test(world.raft.image());
                },
                HEALING_MILLIS);
        assertThat(answered).as("an admin call took effect").isTrue();
    }
}
