package io.tideline.log.replication;

import com.google.protobuf.ByteString;
import io.tideline.log.store.LogStore;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.text.RateLimitedLog;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A follower node's end of its connection to one leader node, shared by all the partitions that node leads. */
public final class LeaderSession {
    /**
     * The flow-control window: the most that a leader may have sent and this node not yet made room for, give or take
     * one batch.
     */
    private static final int WINDOW_BYTES = 4 << 20;

    private static final Logger FOLLOWERS_LOG = LoggerFactory.getLogger(Follower.class);
    private static final Duration LOG_PERIOD = Duration.ofSeconds(1);

    private record Awaited(PeerRequest request, Consumer<Optional<ByteBuffer>> then) {}

    private final LogStore store;
    private final ReplicationContext context;
    private final RateLimitedLog truncations;
    private final SegmentRepairer repairer;
    private final Consumer<ReplicaReport> reports;
    private final Map<PartitionId, Follower> followers = new LinkedHashMap<>();
    private final Map<PartitionId, LongConsumer> startsWanted = new LinkedHashMap<>();
    private final Map<Long, Awaited> awaited = new LinkedHashMap<>();
    private final ProducerCopier producerCopier = new ProducerCopier(this);
    private long lastRequestId;
    private @Nullable ReplicationChannel<ToLeader> channel;
    private int ungrantedBytes;
    private boolean saidFull;

    LeaderSession(
            LogStore store, ReplicationContext context, SegmentRepairer repairer, Consumer<ReplicaReport> reports) {
        this.context = context;
        this.truncations = new RateLimitedLog(5, LOG_PERIOD, store::nowMillis, FOLLOWERS_LOG::info);
        this.repairer = repairer;
        this.reports = reports;
        this.store = store;
    }

    public void onConnected(ReplicationChannel<ToLeader> connected) {
        store.checkOwner();
        channel = connected;
        ungrantedBytes = WINDOW_BYTES;
        saidFull = false;
        reviewSpace();
        followers.values().forEach(Follower::subscribe);
        startsWanted.keySet().forEach(partition -> send(new ToLeader.StartWanted(partition)));
        List.copyOf(awaited.values()).forEach(one -> send(one.request()));
    }

    public void onDisconnected() {
        store.checkOwner();
        channel = null;
        followers.values().forEach(Follower::abandonAttempt);
        abandonRequests();
    }

    /**
     * Takes a message from the current connection. Its bytes are copied, and remain the caller's.
     *
     * @throws io.tideline.protocol.wire.MalformedException if it makes no sense; the connection should then be closed
     */
    public void receive(ToFollower message) {
        store.checkOwner();
        if (message instanceof ToFollower.Batches batches) {
            followerOf(batches.partition()).ifPresent(follower -> follower.receive(batches));
            ungrantedBytes += batches.windowBytes();
            reviewSpace();
        } else if (message instanceof ToFollower.Diverged diverged) {
            followerOf(diverged.partition()).ifPresent(follower -> follower.receive(diverged));
        } else if (message instanceof LogBoundsUpdate update) {
            followerOf(update.partition()).ifPresent(follower -> follower.receive(update));
        } else if (message instanceof LeadershipProbe probe) {
            followerOf(probe.partition())
                    .filter(follower -> follower.epoch() == probe.leaderEpoch())
                    .ifPresent(follower -> send(probe));
        } else if (message instanceof ToFollower.Rebuild rebuild) {
            followerOf(rebuild.partition()).ifPresent(follower -> follower.receive(rebuild));
        } else if (message instanceof ToFollower.Start start) {
            Optional.ofNullable(startsWanted.remove(start.partition())).ifPresent(then -> then.accept(start.offset()));
        } else if (message instanceof PeerRequest answer) {
            end(answer.id(), Optional.of(answer.content().asReadOnlyByteBuffer()));
        } else if (message instanceof RepairMessage repair && channel != null) {
            repairer.receive(repair, channel::send);
        }
    }

    ProducerCopier producerCopier() {
        return producerCopier;
    }

    /** One leader's failure can have thousands of followers truncate at once. */
    void logTruncation(String line) {
        truncations.add(() -> line, () -> schedule(this::logOmittedTruncations, LOG_PERIOD.toMillis()));
    }

    private void logOmittedTruncations() {
        long omitted = truncations.takeOmitted();
        if (omitted > 0) {
            FOLLOWERS_LOG.info("Cut back or began to copy anew {} more replicas, to match their leader", omitted);
        }
    }

    /** Tells the leader if the disk has filled up or has room again, and while there is room lets it send more. */
    void reviewSpace() {
        if (channel == null) {
            return;
        }
        if (saidFull != store.isFull()) {
            saidFull = !saidFull;
            send(new ToLeader.Space(saidFull));
        }
        if (!saidFull && ungrantedBytes >= WINDOW_BYTES / 4) {
            grantWhenRoom();
        }
    }

    /** A later question about the same partition takes this one's place. */
    void askStart(PartitionId partition, LongConsumer then) {
        if (startsWanted.put(partition, then) == null) {
            send(new ToLeader.StartWanted(partition));
        }
    }

    void ask(ByteBuffer frame, long timeoutMillis, Consumer<Optional<ByteBuffer>> then) {
        PeerRequest request = new PeerRequest(++lastRequestId, ByteString.copyFrom(frame));
        awaited.put(request.id(), new Awaited(request, then));
        // By id alone, so that the timer keeps nothing alive.
        long id = request.id();
        schedule(() -> end(id, Optional.empty()), timeoutMillis);
        send(request);
    }

    /** Whether it has ever carried a {@link PeerRequest}, and so is worth keeping while both nodes live. */
    boolean carriesRequests() {
        return lastRequestId > 0;
    }

    void abandonRequests() {
        List.copyOf(awaited.keySet()).forEach(id -> context.execute(() -> end(id, Optional.empty())));
    }

    long stampMillis() {
        return store.stampMillis();
    }

    boolean isConnected() {
        return channel != null;
    }

    void report(ReplicaReport report) {
        reports.accept(report);
    }

    void schedule(Runnable task, long delayMillis) {
        context.schedule(task, delayMillis);
    }

    boolean isUnused() {
        return followers.isEmpty();
    }

    void add(Follower follower) {
        followers.put(follower.partition(), follower);
        if (channel != null) {
            follower.subscribe();
        }
    }

    void remove(Follower follower) {
        followers.remove(follower.partition());
    }

    void send(ToLeader message) {
        if (channel != null) {
            channel.send(message);
        }
    }

    private void end(long requestId, Optional<ByteBuffer> answer) {
        Awaited ended = awaited.remove(requestId);
        if (ended != null) {
            ended.then().accept(answer);
        }
    }

    private Optional<Follower> followerOf(PartitionId partition) {
        return Optional.ofNullable(followers.get(partition));
    }

    private void grantWhenRoom() {
        ReplicationChannel<ToLeader> grantee = channel;
        ToLeader.Grant grant = new ToLeader.Grant(ungrantedBytes);
        ungrantedBytes = 0;
        store.whenRoom(() -> {
            if (channel == grantee) {
                send(grant);
            }
        });
    }
}
