package io.tideline.simulator;

import io.tideline.log.disk.Blocks;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import java.nio.file.Path;
import java.util.List;

/**
 * The faults that destroy data. Each returns a task that starts the node again. Loss that a node can detect is injected
 * freely, since the cluster must then refuse to serve a shortened log. Loss that it may not detect hits one node at a
 * time.
 */
final class DiskDamage {
    private static final Path JOURNAL = MemoryDisk.ROOT.resolve("journal");

    private final World world;
    private boolean unnoticedLossOpen;

    DiskDamage(World world) {
        this.world = world;
    }

    Runnable ofSegments(Host host) {
        List<Path> files = host.disk.files(world.chance(70) ? ".log" : world.anyOf(List.of(".index", ".aborts")));
        if (files.isEmpty() || isSpared(host)) {
            return () -> {};
        }
        Path file = world.anyOf(files);
        if (world.chance(80)) {
            flipAnyBit(host, file);
            return () -> {};
        }
        host.kill();
        world.note("node {} loses {}", host.id, file);
        host.disk.lose(world.chance(50) ? file : file.getParent());
        return host::start;
    }

    /** No copy is spared: a producer may then be refused, but must never have a batch written twice. */
    Runnable ofProducers(Host host) {
        if (world.chance(70)) {
            for (Host victim : world.chance(50) ? List.of(host) : world.hosts) {
                victim.disk.files(".producers").forEach(file -> flipAnyBit(victim, file));
            }
            return () -> {};
        }
        host.kill();
        world.note("node {} loses its files of producers", host.id);
        host.disk.files(".producers").forEach(host.disk::lose);
        return host::start;
    }

    Runnable wipe(Host host) {
        return loseData(host, false, host::wipe);
    }

    Runnable ofCheckpoint(Host host) {
        return loseData(host, false, () -> {
            host.disk.files("checkpoint").forEach(file -> flipAnyBit(host, file));
            if (world.chance(50)) {
                host.disk.files("checkpoint.copy").forEach(host.disk::lose);
            }
        });
    }

    Runnable ofJournal(Host host) {
        return loseData(host, true, () -> {
            for (int flips = world.random.nextInt(30); flips > 0 && host.disk.exists(JOURNAL); flips--) {
                int blocks = host.disk.bytesOf(JOURNAL).length / Blocks.BYTES;
                if (blocks > 0) {
                    host.disk.flipBit(
                            JOURNAL, world.random.nextInt(blocks) * Blocks.BYTES + world.random.nextInt(100), 0);
                }
            }
        });
    }

    Runnable backUpAndLaterRestore(Host host) {
        MemoryDisk backup = host.disk.backUp();
        FolderHistory history = host.history;
        TermHistory.Point seen = host.seen;
        return () -> loseData(host, true, () -> {
                    world.note("node {} is restored from a backup", host.id);
                    host.disk = backup;
                    host.history = history;
                    host.seen = seen;
                })
                .run();
    }

    private Runnable loseData(Host host, boolean mayGoUnnoticed, Runnable harm) {
        if (isSpared(host)
                || (world.invariants.anyDataLost() && (mayGoUnnoticed || unnoticedLossOpen || world.chance(70)))) {
            return () -> {};
        }
        unnoticedLossOpen = mayGoUnnoticed;
        host.cutPower();
        world.note("node {} loses data", host.id);
        world.invariants.onDataLoss(host);
        harm.run();
        return host::start;
    }

    /** Mostly spares an only copy, since little can be checked of a partition that has been destroyed. */
    private boolean isSpared(Host host) {
        return !world.chance(10)
                && world.raft.image().topics().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .anyMatch(partition -> partition.isr().equals(List.of(host.id)));
    }

    private void flipAnyBit(Host host, Path file) {
        int size = host.disk.bytesOf(file).length;
        if (size > 0) {
            int position = world.random.nextInt(size);
            world.note("a bit flips at byte {} of {} on node {}", position, file, host.id);
            host.disk.flipBit(file, position, world.random.nextInt(Byte.SIZE));
        }
    }
}
