package io.tideline.simulator;

import io.tideline.metadata.image.Release;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.MessageFormatter;

/** The hosts, network, clock and random source of one run, and the settings that its seed has drawn. */
final class World {
    private static final Logger LOG = LoggerFactory.getLogger(World.class);

    final Clock clock = new Clock();
    final Random random;
    final List<Host> hosts = new ArrayList<>();
    final Set<Integer> voters = new TreeSet<>();
    final Network network = new Network(this);
    final RaftStandIn raft = new RaftStandIn(this);
    final InvariantChecker invariants = new InvariantChecker(this);

    /** Segments are far smaller than a user may ask for, so that a short run fills several. */
    final Map<String, String> topicDefaults;

    /** On some seeds a compaction has room for a few keys only, and takes many passes. */
    final long compactionBytes;

    /** At the least of them, a producer moves to disk as soon as it has been committed. */
    final long producerBytes;

    /** On some seeds a new replica takes seconds to catch up. */
    final long catchUpRate;

    /** On some seeds a node has room for one small fetch session only. */
    final long fetchSessionBytes;

    /** Stretches every delay of network and disk, which is the same as shrinking every timeout. */
    int slowness = 1;

    /** Whether clients lose replies and act on old metadata. */
    boolean turbulent;

    /** The last that a transaction coordinator has given out. */
    long lastProducerId = 100;

    World(long seed) {
        // Neighbouring seeds would otherwise begin with much the same draws.
        random = new Random(new SplittableRandom(seed).nextLong());
        topicDefaults = Map.of(
                "segment.bytes",
                "12000",
                "retention.ms",
                "-1",
                "segment.ms",
                anyOf(List.of("1000", "3000", "10000")),
                "delete.retention.ms",
                anyOf(List.of("500", "2000", "8000")),
                // Some records are stamped far in the future, which must not keep their segments from expiring.
                "message.timestamp.after.max.ms",
                Long.toString(Long.MAX_VALUE),
                "min.cleanable.dirty.ratio",
                anyOf(List.of("0.01", "0.5")));
        compactionBytes = anyOf(List.of(1_200L, 1L << 20));
        producerBytes = anyOf(List.of(100L, 3_000L, 1L << 20));
        catchUpRate = anyOf(List.of(30_000L, 1L << 30));
        fetchSessionBytes = chance(20) ? 2_500 : 1 << 20;
        int size = List.of(1, 3, 3, 3, 3, 4, 5, 5).get(random.nextInt(8));
        int voterCount = size == 1 ? 1 : size == 5 && random.nextBoolean() ? 5 : 3;
        // Such a cluster is at the older version until faults have restarted each node on the new release.
        Release first = chance(40) ? Release.UNNAMED : Host.NEW_RELEASE;
        for (int id = 1; id <= size; id++) {
            hosts.add(new Host(this, id, first));
            if (id <= voterCount) {
                voters.add(id);
            }
        }
    }

    long wallMillis() {
        return 1_000_000_000 + clock.nowMillis();
    }

    Host host(int id) {
        return hosts.get(id - 1);
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Mostly up to the usual delay, and now and then twenty times that. */
    long delayMicros(int usualMicros) {
        return (long) slowness * (1 + random.nextInt(chance(3) ? 20 * usualMicros : usualMicros));
    }

    /** The longest that a disk operation or a metadata commit can take. */
    long longestDelayMillis() {
        return slowness * 60L;
    }

    /** Resumes the threads and connections that a fault has blocked. */
    void wakeAll() {
        hosts.forEach(Host::wake);
        network.wake();
    }

    /** Lets an answer reach a client, late or, in turbulent times, not at all. */
    void reply(Runnable arrival) {
        if (!turbulent || !chance(5)) {
            clock.afterMicros(delayMicros(400), arrival);
        }
    }

    /** Any node that takes itself for a partition's leader. Once things are calm, a client has fresh metadata. */
    Optional<NodeProcess> anyLeader(PartitionId id) {
        List<NodeProcess> claimants = hosts.stream()
                .map(host -> host.process)
                .filter(process -> process != null && process.replicas.leader(id) != null)
                .toList();
        return turbulent && !claimants.isEmpty()
                ? Optional.of(anyOf(claimants))
                : claimants.stream()
                        .max(Comparator.comparingInt(
                                process -> process.replicas.leader(id).epoch()));
    }

    /**
     * Where a client sends a request for a partition: as {@link #anyLeader}, but in turbulent times now and then
     * anywhere.
     */
    Optional<NodeProcess> nodeFor(PartitionId id) {
        return turbulent && chance(3) ? anyNode() : anyLeader(id);
    }

    /** Empty if the one that is drawn does not take requests. */
    Optional<NodeProcess> anyNode() {
        return Optional.ofNullable(anyOf(hosts).process).filter(NodeProcess::takesRequests);
    }

    void note(String format, Object... arguments) {
        if (LOG.isInfoEnabled()) {
            LOG.info("{} ms: {}", clock.nowMillis(), MessageFormatter.basicArrayFormat(format, arguments));
        }
    }
}
