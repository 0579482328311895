package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.history.Entry;
import io.tideline.log.aborts.AbortIndexDamage;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.format.Stored.LostProducers;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.segment.Segment;
import io.tideline.log.state.LogBounds;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.replica.ReplicaFlags;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/** Looks at every node's metadata and files from outside. */
final class ClusterInspector {
    private final World world;

    ClusterInspector(World world) {
        this.world = world;
    }

    boolean allNodesAreLive() {
        return world.hosts.stream()
                .allMatch(host -> host.process != null
                        && !host.process.isStopping()
                        && !host.process.isSignalled
                        && world.raft
                                .image()
                                .node(host.id)
                                .filter(node -> node.state().wantsToLead())
                                .isPresent()
                        && host.process.isLiveIn(world.raft.image()));
    }

    /** Whether it has a leader, every replica in sync, no replica flags, no damage in any file, and no loss of producers that another replica could undo. */
    boolean isWhole(PartitionId id) {
        PartitionMetadata now = world.raft.image().partition(id).orElseThrow();
        return now.leader() != PartitionMetadata.NO_LEADER
                && !now.isMoving()
                && !now.isHandingOver()
                && now.isr().size() == now.replicas().size()
                && now.flags().equals(ReplicaFlags.NONE)
                && now.replicas().stream()
                        .allMatch(node -> firstDamage(node, id).isEmpty())
                && !lacksProducersThatAnotherReplicaHas(id, now.replicas());
    }

    private boolean lacksProducersThatAnotherReplicaHas(PartitionId id, List<Integer> replicas) {
        List<Optional<LostProducers>> losses = replicas.stream()
                .map(node -> logOf(node, id).flatMap(log -> log.state().lostProducers()))
                .toList();
        return world.raft.image().clusterVersion().isAtLeast(PeerApi.RESTORE_PRODUCERS.since())
                && losses.stream().anyMatch(Optional::isPresent)
                && losses.stream().anyMatch(Optional::isEmpty);
    }

    /** Whether faults have destroyed every copy of some records, which the partition reports and does not hide. */
    boolean isGivenUp(PartitionId id) {
        return world.invariants.mayHaveLostRecords(id) || hasNoGoodCopy(id);
    }

    /** Whether records may have been lost to an unclean election, after which the replicas must still come to agree. */
    boolean isUnclean(PartitionId id) {
        return world.raft.image().partition(id).orElseThrow().uncleanEpoch() >= 0 && !hasNoGoodCopy(id);
    }

    private boolean hasNoGoodCopy(PartitionId id) {
        PartitionMetadata now = world.raft.image().partition(id).orElseThrow();
        if (now.flags().lost().containsAll(now.isr())) {
            return true;
        }
        if (!now.flags().damaged().contains(now.leader())) {
            return false;
        }
        Optional<Long> hole = firstDamage(now.leader(), id)
                .map(offset -> neededFor(logOf(now.leader(), id).orElseThrow(), offset));
        return hole.isPresent()
                && now.replicas().stream().noneMatch(node -> hasGoodCopy(node, now.leader(), id, hole.get()));
    }

    boolean isIdentical(PartitionId id) {
        return isWhole(id)
                && world.raft.image().partition(id).orElseThrow().replicas().stream()
                        .map(node -> logOf(node, id)
                                .map(log -> log.state().highWatermark()
                                                == log.state().endOffset()
                                        ? log.state().endOffset()
                                        : -1)
                                .orElse(-1L))
                        .collect(Collectors.collectingAndThen(
                                Collectors.toSet(), ends -> ends.size() == 1 && !ends.contains(-1L)));
    }

    /** What each replica holds, read as a consumer would. They may differ in what has been cleaned, and in nothing else. */
    List<List<Entry<String>>> copies(PartitionClients of) {
        List<List<Entry<String>>> copies = new ArrayList<>();
        long start = 0;
        for (int node : world.raft.image().partition(of.id).orElseThrow().replicas()) {
            ReplicaLog log = logOf(node, of.id).orElseThrow();
            List<Entry<String>> entries = new ArrayList<>();
            for (long offset = log.state().startOffset(); offset < log.state().endOffset(); ) {
                long from = offset;
                Records records = read(log, from);
                PartitionClients.entriesOf(of.name, records).stream()
                        .filter(entry -> entry.offset() >= from)
                        .forEach(entries::add);
                offset = Math.max(records.endOffset(), log.state().startOffset());
            }
            copies.add(entries);
            start = Math.max(start, log.state().startOffset());
        }
        long sharedStart = start;
        if (!of.cleaning.compacts()) {
            assertThat(copies.stream()
                            .map(copy -> copy.stream()
                                    .filter(entry -> entry.offset() >= sharedStart)
                                    .toList())
                            .distinct()
                            .count())
                    .as("different contents of %s", of.id)
                    .isOne();
        }
        return copies;
    }

    /** What a reader of committed records finds in each replica. */
    List<List<String>> committedValues(PartitionId id) {
        List<List<String>> copies = new ArrayList<>();
        for (int node : world.raft.image().partition(id).orElseThrow().replicas()) {
            ReplicaLog log = logOf(node, id).orElseThrow();
            List<String> values = new ArrayList<>();
            for (long offset = log.state().startOffset(); offset < log.state().endOffset(); ) {
                Records records = readMarked(log, offset);
                values.addAll(TransactionalClients.committedIn(records));
                offset = records.endOffset();
            }
            copies.add(values);
        }
        return copies;
    }

    /** The furthest that any replica's cleaning has come. */
    LogBounds cleaning(PartitionId id) {
        return world.hosts.stream()
                .flatMap(host -> logOf(host.id, id).stream())
                .map(log -> log.state().bounds())
                .max(Comparator.comparingLong(bounds -> bounds.startOffset() + bounds.purgeFloor()))
                .orElse(LogBounds.NONE);
    }

    void assertHoldsNothingBut(List<PartitionId> existing) {
        for (Host host : world.hosts) {
            assertThat(host.process.replicas.hosted())
                    .as("the replicas of node %s", host.id)
                    .isSubsetOf(existing.stream()
                            .filter(id -> world.raft
                                    .image()
                                    .partition(id)
                                    .orElseThrow()
                                    .replicas()
                                    .contains(host.id))
                            .toList());
        }
    }

    /** A read that meets a damaged file of the abort index fails, and has that file rebuilt. Each may be met once. */
    private Records readMarked(ReplicaLog log, long offset) {
        Set<Long> rebuilt = new HashSet<>();
        while (true) {
            try {
                return read(log, new ReadRange(offset, log.state().endOffset(), 1 << 20, true).markingAborted(true));
            } catch (CompletionException failure) {
                if (!(failure.getCause() instanceof AbortIndexDamage damage) || !rebuilt.add(damage.baseOffset())) {
                    throw failure;
                }
            }
        }
    }

    private Records read(ReplicaLog log, long offset) {
        return read(log, new ReadRange(offset, log.state().endOffset(), 1 << 20, true));
    }

    private Records read(ReplicaLog log, ReadRange range) {
        if (log.isInMemory(range.offset())) {
            return log.readMemory(range);
        }
        CompletableFuture<Records> read = new CompletableFuture<>();
        log.readDisk(range, read::complete, read::completeExceptionally);
        while (!read.isDone()) {
            world.clock.run(1);
        }
        return read.join();
    }

    /**
     * The offset up to which a repair needs a copy. A segment that has to be written anew is repaired whole or not at
     * all.
     */
    private long neededFor(ReplicaLog log, long damage) {
        Topic topic = world.raft.image().topic(log.name().partition().topicId()).orElseThrow();
        return damage >= log.state().startOffset()
                        && !topic.config().appendRules(Map.of()).compacted()
                ? damage
                : log.state().segmentsBelow(damage + 1).stream()
                                .mapToLong(Segment::endOffset)
                                .max()
                                .orElseThrow()
                        - 1;
    }

    private boolean hasGoodCopy(int node, int leader, PartitionId id, long offset) {
        ReplicaLog log = logOf(node, id).orElse(null);
        return log != null
                && node != leader
                && offset >= log.state().firstStoredOffset()
                && offset < log.state().endOffset()
                && log.state().epochAt(offset)
                        == logOf(leader, id).orElseThrow().state().epochAt(offset)
                && firstDamage(node, id).filter(damage -> damage <= offset).isEmpty();
    }

    /** Walks the files with none of the product's readers, up to where the log is still in memory. */
    private Optional<Long> firstDamage(int node, PartitionId id) {
        ReplicaLog log = logOf(node, id).orElse(null);
        if (log == null) {
            return Optional.empty();
        }
        MemoryDisk disk = world.host(node).disk;
        Path folder = MemoryDisk.ROOT.resolve("topics/" + log.name().topicName() + "/" + id);
        for (Segment segment : log.state().segmentsBelow(log.state().endOffset())) {
            Path file = folder.resolve("%020d%s.log"
                    .formatted(segment.baseOffset(), segment.generation() == 0 ? "" : "." + segment.generation()));
            ByteBuf bytes = disk.exists(file) ? Unpooled.wrappedBuffer(disk.bytesOf(file)) : Unpooled.EMPTY_BUFFER;
            for (long offset = segment.baseOffset(); offset < segment.endOffset() && !log.isInMemory(offset); ) {
                if (!isBatch(bytes, offset, log)) {
                    return Optional.of(offset);
                }
                RecordBatch batch = RecordBatch.at(bytes, bytes.readerIndex());
                offset = batch.endOffset();
                bytes.skipBytes(batch.sizeInBytes());
            }
        }
        return Optional.empty();
    }

    private static boolean isBatch(ByteBuf bytes, long offset, ReplicaLog log) {
        RecordBatch batch = RecordBatch.at(bytes, bytes.readerIndex());
        return bytes.isReadable(RecordBatch.HEADER_BYTES)
                && batch.baseOffset() == offset
                && batch.leaderEpoch() == log.state().epochAt(offset)
                && batch.hasCurrentFormat()
                && batch.sizeInBytes() >= RecordBatch.HEADER_BYTES
                && bytes.isReadable(batch.sizeInBytes())
                && batch.checksumMatches();
    }

    private Optional<ReplicaLog> logOf(int node, PartitionId id) {
        return Optional.ofNullable(world.host(node).process).flatMap(process -> process.store.log(id));
    }
}
