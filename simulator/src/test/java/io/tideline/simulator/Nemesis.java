package io.tideline.simulator;

import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.records.FenceCause;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Injects faults. Each seed draws its own mix, since a rare fault is drowned out when all are always on. */
final class Nemesis {
    enum Fault {
        KILL,
        POWER_CUT,
        POWER_CUT_EVERYWHERE,
        CLEAN_RESTART,
        CRASH_AMID_WRITES,
        FAILED_SYNC,
        PAUSE,
        HUNG_DISK,
        FULL_DISK,
        WRONG_CLOCK,
        ONE_WAY_CUT,
        ISOLATION,
        LOST_CONNECTIONS,
        NEEDLESS_FENCING,
        NEEDLESS_ELECTION,
        HANDOVER_AND_RESTART,
        MOVE,
        PREFERRED_ELECTION,
        MAINTENANCE,
        DECOMMISSION,
        SEGMENT_DAMAGE,
        PRODUCER_DAMAGE,
        WIPE,
        CHECKPOINT_DAMAGE,
        JOURNAL_DAMAGE,
        OLD_BACKUP
    }

    /** The faults that a minority can have for good while writes go on. */
    static final List<Fault> LASTING = List.of(
            Fault.KILL,
            Fault.POWER_CUT,
            Fault.PAUSE,
            Fault.HUNG_DISK,
            Fault.FULL_DISK,
            Fault.ONE_WAY_CUT,
            Fault.ISOLATION);

    private final World world;
    private final DiskDamage damage;
    private final Operator operator;
    private final List<Fault> mix;
    private final List<Runnable> repairs = new ArrayList<>();

    Nemesis(World world) {
        this.world = world;
        this.damage = new DiskDamage(world);
        this.operator = new Operator(world);
        int share = 15 + world.random.nextInt(60);
        this.mix = Stream.of(Fault.values())
                .filter(fault -> fault == Fault.POWER_CUT || world.chance(share))
                // A reassignment can go wrong in more ways than any other fault.
                .flatMap(fault -> Collections.nCopies(fault == Fault.MOVE ? 4 : 1, fault).stream())
                .toList();
    }

    /** Injects one fault, and has it end by itself. */
    void injectRandomFault() {
        Runnable repair = inject(world.anyOf(mix), world.anyOf(world.hosts));
        repairs.add(repair);
        int longest = world.anyOf(List.of(20, 500, 3_000, 3_000, 12_000));
        world.clock.afterMillis(world.random.nextInt(longest), () -> {
            if (repairs.remove(repair)) {
                repair.run();
                world.wakeAll();
            }
        });
    }

    /** Injects a fault that lasts until {@link #heal}. */
    void injectUntilHealed(Fault fault, Host host) {
        repairs.add(inject(fault, host));
    }

    void heal() {
        world.note("healing");
        List.copyOf(repairs).forEach(Runnable::run);
        repairs.clear();
        for (Host host : world.hosts) {
            host.disk.crashAfter(Long.MAX_VALUE);
            host.disk.failNextSyncOf("no file");
            host.disk.leaveFree(1L << 40);
            host.start();
        }
        world.wakeAll();
    }

    /** Returns the task that ends the fault. */
    private Runnable inject(Fault fault, Host host) {
        world.note("{} on node {}", fault, host.id);
        Runnable nothing = () -> {};
        return switch (fault) {
            case KILL -> down(List.of(host), Host::kill);
            case POWER_CUT -> down(List.of(host), Host::cutPower);
            case POWER_CUT_EVERYWHERE -> down(world.hosts, Host::cutPower);
            case CLEAN_RESTART, HANDOVER_AND_RESTART -> {
                NodeProcess process = host.process;
                Runnable stop = () ->
                        process.stopCleanly(() -> world.clock.afterMillis(world.random.nextInt(1_000), host::start));
                if (process != null && fault == Fault.CLEAN_RESTART) {
                    stop.run();
                } else if (process != null) {
                    process.isSignalled = true;
                    process.control.handOver(stop);
                }
                yield nothing;
            }
            case MOVE -> operator.moveAnyPartition();
            case PREFERRED_ELECTION -> {
                operator.electPreferredLeaders();
                yield nothing;
            }
            case MAINTENANCE -> operator.setDuty(host, NodeState.Duty.MAINTENANCE);
            case DECOMMISSION ->
                operator.setDuty(world.hosts.get(world.hosts.size() - 1), NodeState.Duty.DECOMMISSIONING);
            case CRASH_AMID_WRITES -> {
                host.disk.crashAfter(world.random.nextInt(40));
                yield world.chance(30) ? down(List.of(host), Host::cutPower) : nothing;
            }
            case FAILED_SYNC -> {
                host.disk.failNextSyncOf(world.anyOf(List.of("journal", ".log", ".new")));
                yield nothing;
            }
            case PAUSE -> {
                host.paused = host.process != null;
                yield () -> host.paused = false;
            }
            case HUNG_DISK -> {
                host.diskHung = true;
                yield () -> {
                    host.diskHung = false;
                    host.start();
                };
            }
            case FULL_DISK -> {
                List<Host> filled = world.turbulent && world.chance(40) ? world.hosts : List.of(host);
                filled.forEach(one -> one.disk.leaveFree(0));
                yield () -> filled.forEach(one -> one.disk.leaveFree(1L << 40));
            }
            case WRONG_CLOCK -> {
                // One at a time, and only where there are others to compare it with.
                if (world.hosts.size() > 1
                        && world.raft.image().clusterVersion().has(Feature.CLUSTER_TIME)
                        && world.hosts.stream().allMatch(other -> other.clockErrorMillis == 0)) {
                    host.clockErrorMillis =
                            (world.chance(50) ? 1 : -1) * Duration.ofDays(8).toMillis();
                }
                yield () -> host.clockErrorMillis = 0;
            }
            case ONE_WAY_CUT -> cut(host, List.of(world.anyOf(world.hosts)), false);
            case ISOLATION ->
                cut(host, world.hosts.stream().filter(other -> world.chance(80)).toList(), true);
            case LOST_CONNECTIONS -> {
                world.network.reset(host.process, true);
                yield nothing;
            }
            case NEEDLESS_FENCING -> {
                world.raft
                        .leader()
                        .ifPresent(term -> term.call(controller -> term.image()
                                .node(host.id)
                                .ifPresent(node ->
                                        controller.fence(node.id(), node.epoch(), FenceCause.FENCE_CAUSE_SILENT))));
                yield nothing;
            }
            case NEEDLESS_ELECTION -> {
                world.raft.leader().ifPresent(world.raft::transferLeadership);
                yield nothing;
            }
            case SEGMENT_DAMAGE -> damage.ofSegments(host);
            case PRODUCER_DAMAGE -> damage.ofProducers(host);
            case WIPE -> damage.wipe(host);
            case CHECKPOINT_DAMAGE -> damage.ofCheckpoint(host);
            case JOURNAL_DAMAGE -> damage.ofJournal(host);
            case OLD_BACKUP -> damage.backUpAndLaterRestore(host);
        };
    }

    private Runnable down(List<Host> hosts, Consumer<Host> how) {
        hosts.forEach(how);
        return () -> hosts.forEach(host -> world.clock.afterMillis(world.random.nextInt(300), host::start));
    }

    private Runnable cut(Host host, List<Host> others, boolean bothWays) {
        Consumer<Boolean> set = isCut -> others.forEach(other -> {
            world.network.setCut(host, other, isCut);
            if (bothWays) {
                world.network.setCut(other, host, isCut);
            }
        });
        world.note(
                "node {} is cut from {}",
                host.id,
                others.stream().map(other -> other.id).toList());
        set.accept(true);
        return () -> set.accept(false);
    }
}
