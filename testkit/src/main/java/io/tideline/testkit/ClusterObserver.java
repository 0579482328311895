package io.tideline.testkit;

import io.tideline.broker.Node;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.image.VoterSet;
import io.tideline.protocol.PartitionId;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Answers questions about the cluster from its nodes' memory, so no network fault gets in the way. A node's image holds
 * only committed changes, so the newest image is the most accurate. Safe for any thread.
 */
final class ClusterObserver {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final ClusterResources resources;
    private final Duration timeout;
    private final Runnable requireOpen;

    ClusterObserver(ClusterResources resources, Duration timeout, Runnable requireOpen) {
        this.resources = resources;
        this.timeout = timeout;
        this.requireOpen = requireOpen;
    }

    Duration timeout() {
        return timeout;
    }

    /** Until every running node is registered, in the eyes of all of them. */
    void awaitRegistered() {
        awaitTrue("every running node to register", this::areAllRegistered);
    }

    void awaitReady() {
        awaitTrue(
                "every running node to register, and every running voter to have its seat",
                () -> areAllRegistered()
                        && running()
                                .allMatch(host -> !voters().contains(host.id())
                                        || host.ready().filter(Node::isSeated).isPresent()));
    }

    /** Until a node serves clients, and is known to the nodes that follow the controller. */
    void awaitJoined(TestHost newcomer) {
        awaitTrue(
                "node " + newcomer.id() + " to register",
                () -> newcomer.ready().isPresent()
                        && resources.hosts().stream()
                                .filter(host -> isInTouch(host.id()))
                                .flatMap(host -> host.ready().stream())
                                .filter(node -> node.controllerId() > 0)
                                .allMatch(node -> node.image().isLive(newcomer.id())));
    }

    void awaitDecommissioned(TestHost leaver) {
        await(
                "node " + leaver.id() + " to be decommissioned",
                () -> newestImage()
                        .map(image -> "it holds %s replicas, "
                                .formatted(image.load(leaver.id()).replicas().size()))
                        .orElse(""),
                () -> newestImage()
                        .flatMap(image -> image.node(leaver.id()))
                        .filter(node -> node.state().duty() == NodeState.Duty.RETIRED
                                && leaver.running().isEmpty()));
    }

    int awaitController() {
        return await(
                "a controller",
                () -> "",
                () -> resources.hosts().stream()
                        .filter(this::isController)
                        .map(TestHost::id)
                        .findAny());
    }

    Topic topic(String name) {
        ClusterImage image = await("any node to register", () -> "", this::newestImage);
        return image.topic(name)
                .orElseThrow(() ->
                        new IllegalArgumentException("There is no topic '%s': create it first. The cluster has %s."
                                .formatted(
                                        name,
                                        image.topics().stream()
                                                .map(Topic::name)
                                                .sorted()
                                                .limit(20)
                                                .toList())));
    }

    PartitionMetadata partition(String topic, int index) {
        List<PartitionMetadata> partitions = topic(topic).partitions();
        if (index < 0 || index >= partitions.size()) {
            throw new IllegalArgumentException("Topic '%s' has no partition %s: its partitions are 0 to %s."
                    .formatted(topic, index, partitions.size() - 1));
        }
        return partitions.get(index);
    }

    int awaitLeader(String topic, int index, IntPredicate wanted) {
        return await(
                "a leader of " + topic + "-" + index,
                () -> describe(topic, index),
                () -> leader(topic, index).filter(wanted::test));
    }

    /** The leader on record, if it is running and knows that it leads. */
    Optional<Integer> leader(String topic, int index) {
        PartitionMetadata newest = partition(topic, index);
        if (newest.leader() == PartitionMetadata.NO_LEADER) {
            return Optional.empty();
        }
        return resources
                .host(newest.leader())
                .ready()
                .map(Node::image)
                .filter(own -> own.isLive(newest.leader(), newest.leaderNodeEpoch()))
                .flatMap(own -> own.partition(new PartitionId(topic(topic).id(), index)))
                .filter(own -> own.leaderEpoch() == newest.leaderEpoch())
                .map(PartitionMetadata::leader);
    }

    void awaitFullIsr(String topic) {
        for (int i = 0; i < topic(topic).partitions().size(); i++) {
            int index = i;
            await(
                    "a full ISR of " + topic + "-" + index,
                    () -> describe(topic, index),
                    () -> leader(topic, index).filter(leader -> isWhole(topic, index)));
        }
    }

    /** Whether a node is awake, and connected to another node if there is any. */
    boolean isInTouch(int id) {
        return isAwake(resources.host(id))
                && (resources.hosts().size() == 1
                        || resources.hosts().stream()
                                .anyMatch(other -> other.id() != id
                                        && resources.network().connects(new NetworkLink(id, other.id()))));
    }

    void awaitTrue(String what, BooleanSupplier condition) {
        await(what, () -> "", () -> Optional.of(condition.getAsBoolean()).filter(met -> met));
    }

    <T> T await(String what, Supplier<String> findings, Supplier<Optional<T>> attempt) {
        long startNanos = System.nanoTime();
        while (true) {
            requireOpen.run();
            resources.reportCrash();
            Optional<T> result = attempt.get();
            if (result.isPresent()) {
                return result.get();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new IllegalStateException("Interrupted while waiting for " + what + ".");
            }
            if (timeout.compareTo(Duration.ofNanos(System.nanoTime() - startNanos)) < 0) {
                String nodes =
                        resources.hosts().stream().map(TestHost::toString).collect(Collectors.joining(", "));
                throw new AssertionError(
                        "Waited %s ms for %s: %s%s.".formatted(timeout.toMillis(), what, findings.get(), nodes));
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private boolean areAllRegistered() {
        return running().allMatch(host -> host.ready().isPresent())
                && running()
                        .allMatch(host -> host.ready()
                                .map(Node::image)
                                .filter(image -> running().allMatch(other -> image.isLive(other.id())))
                                .isPresent());
    }

    private boolean isController(TestHost candidate) {
        List<TestHost> backers = resources.hosts().stream()
                .filter(voter -> voters().contains(voter.id()) && isAwake(voter))
                .filter(voter ->
                        voter == candidate || resources.network().connects(new NetworkLink(voter.id(), candidate.id())))
                .filter(voter -> voter.ready()
                        .filter(node -> node.controllerId() == candidate.id())
                        .isPresent())
                .toList();
        return backers.contains(candidate) && backers.size() > voters().size() / 2;
    }

    private Collection<Integer> voters() {
        return newestImage()
                .flatMap(ClusterImage::voters)
                .<Collection<Integer>>map(VoterSet::settled)
                .orElseGet(() -> resources.host(1).config().voters().keySet());
    }

    private boolean isWhole(String topic, int index) {
        // Readiness first: only then does the newest image have what a restart did to the ISR.
        if (!partition(topic, index).replicas().stream()
                .allMatch(id -> isInTouch(id) && resources.host(id).ready().isPresent())) {
            return false;
        }
        PartitionMetadata partition = partition(topic, index);
        return partition.isr().containsAll(partition.replicas())
                && partition.flags().damaged().isEmpty()
                && newestImage()
                        .filter(image -> partition.replicas().stream()
                                .allMatch(id ->
                                        image.isLive(id) && partition.flags().isTrusted(id)))
                        .isPresent();
    }

    private String describe(String topic, int index) {
        PartitionMetadata partition = partition(topic, index);
        return "the leader on record is %s, the ISR is %s of %s, "
                .formatted(
                        partition.leader() == PartitionMetadata.NO_LEADER ? "none" : partition.leader(),
                        partition.isr(),
                        partition.replicas());
    }

    private Optional<ClusterImage> newestImage() {
        return resources.hosts().stream()
                .flatMap(host -> host.ready().stream())
                .map(Node::image)
                .max(Comparator.comparingLong(ClusterImage::version));
    }

    private Stream<TestHost> running() {
        return resources.hosts().stream().filter(host -> host.running().isPresent());
    }

    private static boolean isAwake(TestHost host) {
        return host.running().filter(run -> !run.isPaused()).isPresent();
    }
}
