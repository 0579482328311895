package io.tideline.metadata.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;

/** Real Ratis servers on loopback, with a short log so that snapshots come soon. */
final class Voters implements AutoCloseable {
    private static final UUID CLUSTER = new UUID(7, 7);
    private static final LogLimits SHORT_LOG = new LogLimits(16, 1024);

    /** Below the ephemeral range and never given twice, so that no test beside this one takes a stopped voter's port. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(32_000);

    private final Path root;
    private final Map<Integer, Voter> voters = new TreeMap<>();
    private final Map<Integer, Seat> running = new ConcurrentHashMap<>();

    /** One running voter, and what it has been told. */
    static final class Seat implements QuorumListener {
        final CompletableFuture<Throwable> failure = new CompletableFuture<>();
        volatile ClusterImage image = ClusterImage.empty("none");
        volatile long loadedVersion;
        volatile boolean leading;
        int nodeId;
        Quorum quorum;

        @Override
        public void loaded(ClusterImage loaded) {
            loadedVersion = loaded.version();
            image = loaded;
        }

        @Override
        public void applied(MetadataEntry entry, ImageChange change) {
            image = change.image();
        }

        @Override
        public void leading(long term) {
            leading = true;
        }

        @Override
        public void notLeading() {
            leading = false;
        }

        @Override
        public void failed(Throwable cause) {
            failure.complete(cause);
        }
    }

    Voters(Path root, int count) {
        this.root = root;
        IntStream.rangeClosed(1, count).forEach(this::move);
    }

    /** Gives a voter a free port, which the others learn when they next start. */
    Voter move(int nodeId) {
        Voter voter = new Voter(nodeId, new UUID(1, nodeId), new Endpoint("127.0.0.1", freePort()));
        voters.put(nodeId, voter);
        return voter;
    }

    Endpoint endpoint(int nodeId) {
        return voters.get(nodeId).raftEndpoint();
    }

    void startAll() {
        voters.keySet().forEach(this::start);
    }

    private static int freePort() {
        while (true) {
            try (ServerSocket trial =
                    new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return trial.getLocalPort();
            } catch (BindException taken) {
                // Another program has it.
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
    }

    Seat start(int nodeId) {
        return start(nodeId, true);
    }

    /** Starts a node that is no founder, and has the leader add it. */
    void add(int nodeId) {
        Voter voter = move(nodeId);
        start(nodeId, false).quorum.started().join();
        eventually().until(() -> leader().quorum.addVoter(voter, true).join() == VoterJoinStep.SEATED);
    }

    void remove(int nodeId) {
        eventually().until(() -> leader().quorum.removeVoter(nodeId).join());
    }

    StoredLog stored(int nodeId) throws IOException {
        return StoredLog.read(root.resolve("node" + nodeId), CLUSTER, QuorumLineage.FOUNDED);
    }

    Seat start(int nodeId, boolean founder) {
        Seat seat = new Seat();
        seat.nodeId = nodeId;
        QuorumConfig config = new QuorumConfig(
                CLUSTER,
                QuorumLineage.FOUNDED,
                nodeId,
                List.copyOf(voters.values()),
                founder,
                voters.get(nodeId).raftEndpoint(),
                null,
                root.resolve("node" + nodeId),
                new QuorumEnvironment() {});
        seat.quorum = new Quorum(config, seat, SHORT_LOG);
        running.put(nodeId, seat);
        return seat;
    }

    void stop(int nodeId) {
        running.remove(nodeId).quorum.close();
    }

    Collection<Seat> seats() {
        return running.values();
    }

    RatisFolder folder(int nodeId) {
        return new RatisFolder(root.resolve("node" + nodeId), CLUSTER);
    }

    Seat leader() {
        return eventually()
                .until(() -> seats().stream().filter(seat -> seat.leading).findAny(), Optional::isPresent)
                .orElseThrow();
    }

    /** Commits entries until the image has this version. Like a controller, it goes on through a change of leader. */
    void writeUpTo(long version) {
        eventually().until(() -> {
            Seat leader = leader();
            boolean applied = true;
            while (applied && leader.image.version() < version) {
                applied = leader.quorum.append(entryOn(leader.image.version())).join();
            }
            return applied;
        });
    }

    void awaitEverywhere(long version) {
        eventually()
                .untilAsserted(() -> assertThat(seats()).allSatisfy(seat -> {
                    assertThat(seat.failure).isNotDone();
                    assertThat(seat.image.version()).isEqualTo(version);
                    assertThat(seat.image.nodes()).hasSize((int) version);
                }));
    }

    /** An entry that adds one node, so that an image's version and its node count agree. */
    static MetadataEntry entryOn(long version) {
        return MetadataEntry.newBuilder()
                .setBaseVersion(version)
                .addRecords(MetadataRecord.newBuilder()
                        .setNode(
                                NodeRecord.newBuilder().setNodeId((int) version).setEpoch(version + 1)))
                .build();
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
    }

    /** Side by side, since each Ratis server takes up to a second. */
    @Override
    public void close() {
        List.copyOf(running.keySet()).stream()
                .map(nodeId -> CompletableFuture.runAsync(() -> stop(nodeId), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
