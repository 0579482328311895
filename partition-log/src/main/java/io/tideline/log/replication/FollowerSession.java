package io.tideline.log.replication;

import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.Unpooled;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.store.ReplicaLog;
import io.tideline.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader node's end of one follower node's connection. Partitions take turns within the flow-control window that the
 * follower grants.
 */
public final class FollowerSession {
    private static final Logger LOG = LoggerFactory.getLogger(FollowerSession.class);
    private static final int TURN_BYTES = 1 << 20;
    private static final int MAX_EARLY_SUBSCRIPTIONS = 200_000;

    /**
     * A failed read is retried: damage gets repaired, and other causes are temporary, such as having no file descriptor
     * left.
     */
    private static final long REREAD_MILLIS = 500;

    private final Replicas replicas;
    private final ReplicationContext context;
    private final int followerNode;
    private final long followerNodeEpoch;
    private final ReplicationChannel<ToFollower> channel;

    /** Subscriptions that depend on metadata which this node has yet to see. */
    private final Map<PartitionId, ToLeader.Subscribe> early = new LinkedHashMap<>();

    private final Queue<FollowerCursor> turns = new ArrayDeque<>();

    /** The partitions on which the follower is catching up. They are served only when no other is waiting. */
    private final Queue<FollowerCursor> catchUpTurns = new ArrayDeque<>();

    private long windowBytes;
    private boolean sending;
    private boolean closed;

    FollowerSession(
            Replicas replicas,
            ReplicationContext context,
            int followerNode,
            long followerNodeEpoch,
            ReplicationChannel<ToFollower> channel) {
        this.replicas = replicas;
        this.context = context;
        this.followerNode = followerNode;
        this.followerNodeEpoch = followerNodeEpoch;
        this.channel = channel;
    }

    public void receive(ToLeader message) {
        replicas.checkOwner();
        if (closed) {
            return;
        }
        if (message instanceof ToLeader.Subscribe request) {
            subscribe(request);
        } else if (message instanceof ToLeader.Durable report) {
            Leader leader = leaderAt(report.partition(), report.leaderEpoch());
            if (leader != null) {
                leader.onFollowerDurable(this, report.offset());
            }
        } else if (message instanceof LogBoundsUpdate report) {
            Leader leader = leaderAt(report.partition(), report.leaderEpoch());
            if (leader != null) {
                leader.onFollowerBounds(this, report.bounds());
            }
        } else if (message instanceof LeadershipProbe answer) {
            Leader leader = leaderAt(answer.partition(), answer.leaderEpoch());
            if (leader != null) {
                leader.onProbeAnswer(this, answer.number());
            }
        } else if (message instanceof ToLeader.StartWanted question) {
            send(new ToFollower.Start(
                    question.partition(),
                    replicas.durableStart(question.partition()).orElse(0L)));
        } else if (message.equals(ToLeader.Grant.BUSY)) {
            replicas.onFollowerBusy(followerNode);
        } else if (message instanceof ToLeader.Grant grant) {
            windowBytes += grant.bytes();
            sendTurns();
        } else if (message instanceof ToLeader.Space space) {
            replicas.onFollowerSpace(followerNode, space.full());
        } else if (message instanceof ToLeader.Superseded news) {
            replicas.onSuperseded(news);
        } else if (message instanceof PeerRequest peerRequest && replicas.hasMetadata()) {
            // Others may learn of this node's registration before it does. Its handlers need metadata, so the call
            // then times out.
            context.calls().receive(peerRequest.content().asReadOnlyByteBuffer(), answer -> {
                if (!closed) {
                    send(new PeerRequest(peerRequest.id(), UnsafeByteOperations.unsafeWrap(answer)));
                }
            });
        } else if (message instanceof RepairMessage repair) {
            replicas.onRepair(repair, channel::send);
        }
    }

    public void close() {
        replicas.checkOwner();
        if (!closed) {
            closed = true;
            turns.clear();
            catchUpTurns.clear();
            early.clear();
            channel.close();
        }
    }

    int followerNode() {
        return followerNode;
    }

    long followerNodeEpoch() {
        return followerNodeEpoch;
    }

    void onMetadata() {
        List<ToLeader.Subscribe> waiting = List.copyOf(early.values());
        early.clear();
        waiting.forEach(this::subscribe);
    }

    boolean isOpen() {
        return !closed;
    }

    void send(ToFollower message) {
        channel.send(message);
    }

    void enqueue(FollowerCursor cursor) {
        if (!closed) {
            (cursor.isCatchingUp() ? catchUpTurns : turns).add(cursor);
            sendTurns();
        }
    }

    private void subscribe(ToLeader.Subscribe request) {
        early.remove(request.partition());
        Leader leader = leaderAt(request.partition(), request.leaderEpoch());
        boolean isEarly = request.metadataVersion() > replicas.cluster().version();
        // A follower that was restored from an old copy waits for the metadata, which has the controller's decision
        // about it.
        if (leader != null && leader.isFollowedBy(followerNode) && !(isEarly && leader.isOldCopy(request))) {
            leader.subscribe(this, request);
        } else if (isEarly) {
            early.put(request.partition(), request);
            if (early.size() > MAX_EARLY_SUBSCRIPTIONS) {
                close();
            }
        }
        // Otherwise the follower is behind, and its metadata will set it right.
    }

    private @Nullable Leader leaderAt(PartitionId partition, int leaderEpoch) {
        Leader leader = replicas.leader(partition);
        return leader != null && leader.epoch() == leaderEpoch ? leader : null;
    }

    private void sendTurns() {
        if (sending) {
            return;
        }
        sending = true;
        while (windowBytes > 0 && !(turns.isEmpty() && catchUpTurns.isEmpty())) {
            FollowerCursor next = (turns.isEmpty() ? catchUpTurns : turns).remove();
            if (!next.isCancelled()) {
                takeTurn(next);
            }
        }
        sending = false;
    }

    private void takeTurn(FollowerCursor cursor) {
        int turnBytes = cursor.startTurn(TURN_BYTES);
        if (turnBytes == 0) {
            return;
        }
        ReplicaLog log = cursor.log();
        ReadRange range = new ReadRange(cursor.nextOffset(), log.state().endOffset(), turnBytes, true);
        if (range.offset() < log.state().firstStoredOffset()) {
            cursor.rebuild();
        } else if (range.offset() == range.endExclusive()) {
            deliver(cursor, new Records(Unpooled.EMPTY_BUFFER, range.offset()));
        } else if (log.isInMemory(range.offset())) {
            deliver(cursor, log.readMemory(range));
        } else {
            // Held back while the read runs, so that the window also bounds the reads under way.
            windowBytes -= TURN_BYTES;
            log.readDisk(
                    range,
                    records -> {
                        windowBytes += TURN_BYTES;
                        deliver(cursor, records);
                        sendTurns();
                    },
                    failure -> {
                        windowBytes += TURN_BYTES;
                        LOG.debug("Cannot replicate {} to node {}: {}", log.name(), followerNode, failure.toString());
                        context.schedule(() -> enqueue(cursor), REREAD_MILLIS);
                        sendTurns();
                    });
        }
    }

    private void deliver(FollowerCursor cursor, Records records) {
        if (closed || cursor.isCancelled()) {
            records.bytes().release();
            return;
        }
        ToFollower.Batches message = cursor.take(records);
        windowBytes -= message.windowBytes();
        channel.send(message);
        cursor.offerMore();
    }
}
