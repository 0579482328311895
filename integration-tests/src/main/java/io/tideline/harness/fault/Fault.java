package io.tideline.harness.fault;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.process.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Something that can go wrong with one node or with all, which {@link Cluster#heal()} ends, or planned work that an
 * {@link Operator} concludes.
 */
public enum Fault {
    KILL,
    STOP,
    FREEZE,
    POWER_CUT,
    HUNG_DISK,
    FULL_DISK,
    ONE_WAY_CUT,
    ISOLATION,
    CONGESTION,
    WIPE,
    DAMAGED_SEGMENT,
    DAMAGED_CHECKPOINT,
    DAMAGED_JOURNAL,
    DAMAGED_RATIS_LOG,
    ROLLING_RESTART,
    FULL_RESTART,
    POWER_CUT_EVERYWHERE,
    FULL_DISK_EVERYWHERE,
    MOVE,
    CANCELLED_MOVE,
    PREFERRED_ELECTION,
    MAINTENANCE;

    public boolean isPlanned() {
        return this == MOVE || this == CANCELLED_MOVE || this == PREFERRED_ELECTION || this == MAINTENANCE;
    }

    /** Whether it can strike during planned work. The two left out wait for copying, which a move has slowed. */
    boolean canInterruptWork() {
        return !isPlanned() && this != DAMAGED_SEGMENT && this != ROLLING_RESTART;
    }

    /** Whether writes must go on while it lasts. */
    public boolean sparesAMajority() {
        return this != FULL_RESTART && this != POWER_CUT_EVERYWHERE && this != FULL_DISK_EVERYWHERE;
    }

    boolean endsEveryNode() {
        return this == FULL_RESTART || this == POWER_CUT_EVERYWHERE;
    }

    /** Whether it destroys or changes nothing on disk, and so can come on top of any other. */
    boolean isHarmless() {
        return this == KILL || this == FREEZE || this == ONE_WAY_CUT || this == ISOLATION || this == CONGESTION;
    }

    /** Returns the damage to segments, which the node has to find and repair. */
    List<FlippedBit> inject(Cluster cluster, Operator operator, ClusterNode node, List<String> topics, Random random) {
        List<FlippedBit> damage = new ArrayList<>();
        List<ClusterNode> others = cluster.nodesOtherThan(node);
        Path folder = node.layout().disk();
        switch (this) {
            case KILL -> node.kill();
            case STOP -> node.stop();
            case FREEZE -> node.freeze();
            case POWER_CUT -> cluster.cutPower(List.of(node));
            case HUNG_DISK -> cluster.diskOf(node).hang();
            case FULL_DISK -> cluster.diskOf(node).fill();
            case ONE_WAY_CUT ->
                cluster.subnet()
                        .cut(
                                node.id(),
                                others.get(random.nextInt(others.size())).id());
            case ISOLATION -> others.forEach(other -> cluster.subnet().cut(node.id(), other.id()));
            case CONGESTION -> cluster.subnet().congest(node.id());
            case WIPE -> {
                node.kill();
                Programs.run("find", folder.toString(), "-mindepth", "1", "-delete");
            }
            case DAMAGED_SEGMENT -> {
                node.stop();
                for (String topic : topics) {
                    Path files = folder.resolve("topics").resolve(topic);
                    FlippedBit.flipBitInAny(files, ".log", random).ifPresent(damage::add);
                    FlippedBit.flipBitInAny(files, ".index", random);
                }
            }
            case DAMAGED_CHECKPOINT -> {
                node.kill();
                FlippedBit.flipBit(folder.resolve("checkpoint"), Long.MAX_VALUE, random);
                FlippedBit.flipBit(folder.resolve("checkpoint.copy"), Long.MAX_VALUE, random);
            }
            case DAMAGED_JOURNAL -> {
                node.kill();
                // A process begins at the file's start, and each frame with a header of twenty bytes.
                FlippedBit.flipBit(folder.resolve("journal"), 20, random);
            }
            case DAMAGED_RATIS_LOG -> {
                node.kill();
                if (node.layout().voter()) {
                    FlippedBit.flipBitInRatisLog(folder.resolve("quorum"), random);
                }
            }
            case ROLLING_RESTART -> {
                for (ClusterNode next : cluster.nodes()) {
                    next.stop();
                    cluster.heal();
                    topics.forEach(cluster.topics()::awaitFullIsr);
                }
            }
            case FULL_RESTART -> cluster.nodes().forEach(random.nextBoolean() ? ClusterNode::stop : ClusterNode::kill);
            case POWER_CUT_EVERYWHERE -> cluster.cutPower();
            case FULL_DISK_EVERYWHERE -> {
                cluster.nodes().forEach(each -> cluster.diskOf(each).fill());
                // It must come up again on the full disk.
                node.kill();
                node.revive();
                cluster.awaitMembership();
            }
            case MOVE, CANCELLED_MOVE -> operator.move(topics, this == CANCELLED_MOVE, random);
            case PREFERRED_ELECTION -> operator.electOthers(topics);
            case MAINTENANCE -> operator.maintain(node, topics);
        }
        return damage;
    }
}
