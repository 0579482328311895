package io.tideline.simulator;

import io.tideline.broker.partition.ReplicaAssignments;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.store.LastRun;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.image.TermHistory;
import java.io.IOException;
import java.util.UUID;

/** A machine: its disk, what its data folder says of itself, and the process that runs on it, if one does. */
final class Host implements LastRun {
    static final Release NEW_RELEASE = Release.named("simulated");

    final int id;

    /** The release that it registers as. Every host runs the same code. */
    Release release;

    MemoryDisk disk = new MemoryDisk();
    FolderHistory history = FolderHistory.NEW;
    /** The metadata that the folder records the node to have acted on. */
    TermHistory.Point seen = TermHistory.Point.START;

    NodeProcess process;
    boolean poweredOff;
    boolean paused;
    boolean diskHung;
    long clockErrorMillis;

    private final World world;

    Host(World world, int id, Release release) {
        this.release = release;
        this.world = world;
        this.id = id;
    }

    boolean isRunning() {
        return process != null && !paused;
    }

    void start() {
        if (process != null || diskHung) {
            return;
        }
        poweredOff = false;
        if (!history.equals(FolderHistory.NEW) && world.chance(70)) {
            release = NEW_RELEASE;
        }
        UUID incarnation = new UUID(id, world.random.nextLong());
        history = history.started(incarnation);
        try {
            process = new NodeProcess(world, this, incarnation);
            world.note("node {} starts, {}", id, history.condition());
        } catch (IOException failure) {
            onDiskFailure(failure);
        }
    }

    /** Like {@code kill -9}, which leaves the page cache as it is. */
    void kill() {
        end(true);
    }

    void cutPower() {
        end(false);
        poweredOff = true;
        disk.cutPower(world.random);
    }

    void wipe() {
        disk = new MemoryDisk();
        history = FolderHistory.NEW;
        seen = TermHistory.Point.START;
    }

    /** Puts a new machine in the place of one that has been decommissioned. */
    void replace(NodeProcess retired) {
        if (process == retired) {
            world.note("node {} is replaced by a new one", id);
            kill();
            world.invariants.onDataLoss(this);
            wipe();
            start();
        }
    }

    /** A node may stop itself for a fault that was injected, and for nothing else. */
    void onDiskFailure(Throwable failure) {
        boolean reserveIsSpent = disk.files("reserve").stream().allMatch(file -> disk.bytesOf(file).length == 0);
        String message = String.valueOf(failure.getMessage());
        if (!(message.equals("crashed")
                || message.equals("Input/output error")
                || (message.startsWith("No space") && reserveIsSpent))) {
            throw new AssertionError("Node " + id + " stopped", failure);
        }
        world.note("node {} stops: {}", id, message);
        disk.crashAfter(Long.MAX_VALUE);
        if (world.chance(50)) {
            cutPower();
        } else {
            kill();
        }
        world.clock.afterMillis(world.random.nextInt(2_000), this::start);
    }

    void wake() {
        if (process != null) {
            process.wake();
        }
    }

    @Override
    public Ending ending() {
        return ReplicaAssignments.endingOf(history.condition());
    }

    @Override
    public void onLoss() {
        world.invariants.onLossReported(this);
        history = history.lost();
    }

    private void end(boolean tellOthers) {
        paused = false;
        if (process != null) {
            NodeProcess ending = process;
            process = null;
            ending.end();
            world.network.reset(ending, tellOthers);
        }
    }
}
