package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.replication.Leader;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.LongToIntFunction;

/** Checks the rules of replication after every step of every node, and after every change of metadata. */
final class InvariantChecker {
    private record ReplicaState(long durableStart, long durableEnd, LongToIntFunction epochs) {}

    private static final class PartitionState {
        final Map<Integer, Leader> leadersByEpoch = new HashMap<>();
        final Map<Integer, ReplicaState> heldByNode = new HashMap<>();

        /** Nodes whose copy a fault has shortened, until they hold every committed record again. */
        final Set<Integer> damagedNodes = new TreeSet<>();

        long committed;
        LongToIntFunction committedEpochs;

        /** The furthest that any replica's start has moved, and how far a client was told that it had. */
        long start;

        long deletedBelow;
        LongConsumer onStartMoved = offset -> {
            throw new AssertionError("A log that nothing should delete from starts at " + offset);
        };

        /**
         * A shortened log was elected, uncleanly or after more faults than are survived, and the controller had cause
         * to warn.
         */
        boolean mayHaveLostRecords;

        /** By epoch, the end of what its leader took before it was asked to hand over: all that acks=1 has acknowledged. */
        final Map<Integer, Long> takenByEpoch = new HashMap<>();
    }

    private final World world;
    private final Map<PartitionId, PartitionState> partitions = new LinkedHashMap<>();
    private final Set<Integer> mayReportLoss = new TreeSet<>();
    private int handovers;
    private int upgrades;
    private int moves;

    InvariantChecker(World world) {
        this.world = world;
    }

    /** To be called when a fault may have shortened any log of a node. */
    void onDataLoss(Host host) {
        mayReportLoss.add(host.id);
        partitions.forEach((id, tracked) -> {
            if (world.raft.image().partition(id).orElseThrow().replicas().contains(host.id)) {
                tracked.damagedNodes.add(host.id);
            }
        });
    }

    void watchStart(PartitionId id, LongConsumer onMoved) {
        partitions.get(id).onStartMoved = onMoved;
    }

    void onRecordsDeleted(PartitionId id, long offset) {
        PartitionState tracked = partitions.get(id);
        if (tracked != null) {
            tracked.deletedBelow = Math.max(tracked.deletedBelow, offset);
            checkElectable(id, tracked);
        }
    }

    /** The furthest that any leader's has come. */
    long highWatermark(PartitionId id) {
        return partitions.get(id).committed;
    }

    /** The furthest that any replica's log start offset has moved. */
    long startOffset(PartitionId id) {
        return partitions.get(id).start;
    }

    int upgrades() {
        return upgrades;
    }

    int handovers() {
        return handovers;
    }

    int moves() {
        return moves;
    }

    boolean anyDataLost() {
        return partitions.values().stream().anyMatch(tracked -> !tracked.damagedNodes.isEmpty());
    }

    boolean mayHaveLostRecords(PartitionId id) {
        return partitions.get(id).mayHaveLostRecords;
    }

    void onLossReported(Host host) {
        require(mayReportLoss.contains(host.id), "node %s reports a loss that no fault caused", host.id);
    }

    void onCommitted(ClusterImage before, ImageChange change) {
        ClusterImage image = change.image();
        if (image.clusterVersion() != before.clusterVersion() && !before.nodes().isEmpty()) {
            world.note("the upgrade is finalized");
            upgrades++;
            assertThat(image.nodes())
                    .as("the nodes at a finalization")
                    .allMatch(node -> world.host(node.id()).release.supports(image.clusterVersion()));
        }
        if (change.nodesChanged()) {
            world.note(
                    "live nodes: {}",
                    image.nodes().stream()
                            .filter(node -> !node.fenced())
                            .map(NodeInfo::id)
                            .toList());
        }
        for (PartitionId id : change.partitions()) {
            PartitionMetadata now = image.partition(id).orElse(null);
            world.note("{} is {}", id, now);
            if (now == null) {
                partitions.remove(id);
                continue;
            }
            PartitionState tracked = partitions.computeIfAbsent(id, unused -> new PartitionState());
            PartitionMetadata was = before.partition(id).orElse(now);
            int minimum = image.topic(id.topicId()).orElseThrow().minInSyncReplicas(now, image);
            tracked.damagedNodes.retainAll(now.replicas());
            if (now.uncleanEpoch() != was.uncleanEpoch()) {
                tracked.mayHaveLostRecords = true;
            }
            checkHandover(id, tracked, was, now);
            require(now.isr().size() >= minimum, "the ISR of %s is below its minimum: %s", id, now);
            require(
                    now.leaderEpoch() > was.leaderEpoch() || now.leaderNodeEpoch() == was.leaderNodeEpoch(),
                    "%s has a new leadership in an old epoch",
                    id);
            require(
                    tracked.mayHaveLostRecords
                            || mayReportLoss.containsAll(now.flags().lost()),
                    "a replica of %s is taken for lost with no cause: %s",
                    id,
                    now);
            if (was.flags().doubted().contains(now.leader()) && now.uncleanEpoch() == was.uncleanEpoch()) {
                List<Integer> members = now.isr().stream()
                        .filter(node -> !now.flags().lost().contains(node))
                        .toList();
                require(
                        members.stream().filter(before::isLive).count() >= Math.min(2, members.size())
                                || members.stream().filter(image::isLive).count() >= Math.min(2, members.size()),
                        "%s has elected a doubted replica with no other to compare it with",
                        id);
            }
            boolean withoutWitness = now.isr().stream()
                    .noneMatch(node -> node != now.leader()
                            && image.isLive(node)
                            && !tracked.damagedNodes.contains(node)
                            && !now.flags().lost().contains(node));
            tracked.mayHaveLostRecords |= was.flags().doubted().contains(now.leader())
                    && tracked.damagedNodes.contains(now.leader())
                    && withoutWitness;
            checkElectable(id, tracked);
        }
    }

    void check(NodeProcess process) {
        if (process.host.process == process) {
            partitions.forEach((id, tracked) -> process.store
                    .log(id)
                    .ifPresentOrElse(log -> check(process, id, tracked, log), () -> {
                        if (tracked.heldByNode.remove(process.host.id) != null) {
                            checkElectable(id, tracked);
                        }
                    }));
        }
    }

    private void checkHandover(PartitionId id, PartitionState tracked, PartitionMetadata was, PartitionMetadata now) {
        moves += was.isMoving() && !now.isMoving() ? 1 : 0;
        boolean handedOver = was.isHandingOver()
                && now.leader() == was.successor()
                && now.leaderEpoch() > was.leaderEpoch()
                && world.raft.image().isLive(was.leader(), was.leaderNodeEpoch())
                && now.flags().equals(ReplicaFlags.NONE)
                && now.leader() != was.leader();
        if (handedOver) {
            handovers++;
            require(
                    tracked.mayHaveLostRecords
                            || tracked.committed >= tracked.takenByEpoch.getOrDefault(was.leaderEpoch(), 0L),
                    "%s was handed over with records that are not committed",
                    id);
        }
    }

    private void check(NodeProcess process, PartitionId id, PartitionState tracked, ReplicaLog log) {
        if (tracked.mayHaveLostRecords) {
            return;
        }
        int node = process.host.id;
        LogView state = log.state();
        long highWatermark = state.highWatermark();
        require(
                state.firstStoredOffset() <= state.startOffset()
                        && state.cleaned().offset() <= highWatermark
                        && state.startOffset() <= highWatermark
                        && highWatermark <= log.durableEnd()
                        && log.durableEnd() <= state.endOffset(),
                "the offsets of %s on node %s are out of order",
                id,
                node);
        if (state.startOffset() > tracked.start) {
            tracked.start = state.startOffset();
            tracked.onStartMoved.accept(tracked.start);
        }
        ReplicaState held = new ReplicaState(log.durableBounds().startOffset(), log.durableEnd(), state.epochs());
        boolean changed = !held.equals(tracked.heldByNode.put(node, held));
        long shared = Math.min(highWatermark, tracked.committed);
        require(
                agrees(tracked, held, shared),
                "node %s has committed other records than the rest below offset %s of %s",
                node,
                shared,
                id);

        Leader leader = process.replicas.leader(id);
        PartitionMetadata now = world.raft.image().partition(id).orElseThrow();
        if (leader != null) {
            if (!leader.isHandingOver()) {
                tracked.takenByEpoch.put(leader.epoch(), state.endOffset());
            }
            require(
                    tracked.leadersByEpoch.computeIfAbsent(leader.epoch(), epoch -> leader) == leader,
                    "%s has two leaders in epoch %s",
                    id,
                    leader.epoch());
            require(
                    leader.epoch() < now.leaderEpoch() || holdsAllCommitted(tracked, held),
                    "node %s leads %s without all of its %s committed records",
                    node,
                    id,
                    tracked.committed);
            require(
                    leader.epoch() < now.leaderEpoch() || !leader.knowsEnd() || highWatermark >= tracked.committed,
                    "node %s shows an end of %s below an earlier one",
                    node,
                    id);
        }
        if (highWatermark > tracked.committed) {
            require(leader != null, "follower %s of %s is ahead of every leader's high watermark", node, id);
            tracked.committed = highWatermark;
            tracked.committedEpochs = held.epochs();
            changed = true;
        }
        // Only once the controller knows, for until then it may count this copy for more than it is.
        if (tracked.damagedNodes.contains(node)
                && now.isr().contains(node)
                && now.flags().isTrusted(node)
                && process.isLiveIn(world.raft.image())
                && holdsAllCommitted(tracked, held)) {
            tracked.damagedNodes.remove(node);
        }
        if (changed) {
            checkElectable(id, tracked);
        }
    }

    private void checkElectable(PartitionId id, PartitionState tracked) {
        PartitionMetadata now = world.raft.image().partition(id).orElseThrow();
        for (int node : now.isr()) {
            boolean excused = tracked.mayHaveLostRecords
                    || tracked.damagedNodes.contains(node)
                    || now.flags().lost().contains(node);
            require(
                    excused || holdsAllCommitted(tracked, tracked.heldByNode.get(node)),
                    "node %s could be elected for %s without all of its %s committed records",
                    node,
                    id,
                    tracked.committed);
        }
    }

    private static boolean holdsAllCommitted(PartitionState tracked, ReplicaState held) {
        return tracked.committed == 0
                || (held != null
                        && held.durableStart() >= tracked.deletedBelow
                        && held.durableEnd() >= tracked.committed
                        && agrees(tracked, held, tracked.committed));
    }

    /** One leader wrote each epoch, so logs that have the same epoch at one offset are equal up to there. */
    private static boolean agrees(PartitionState tracked, ReplicaState held, long end) {
        return end == 0 || held.epochs().applyAsInt(end - 1) == tracked.committedEpochs.applyAsInt(end - 1);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void require(boolean condition, String format, Object... arguments) {
        if (!condition) {
            throw new AssertionError(String.format(format, arguments));
        }
    }
}
