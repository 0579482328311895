package io.tideline.client;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchRequest.FetchPartition;
import io.tideline.protocol.message.FetchRequest.FetchTopic;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.record.AbortFilter;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.wire.MalformedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Keeps the cursors' buffers filled, with one fetch at a time to each node. Owned by the loop. */
final class Fetcher {
    /** How long a node holds a fetch that finds nothing, and so the longest that a seek or a resume takes to show. */
    private static final Duration MAX_WAIT = Duration.ofMillis(500);

    private static final Duration RETRY_TICK = Duration.ofMillis(20);

    private final Loop loop;
    private final ConsumerSettings settings;
    private final Duration replicaLease;
    private final Cursors cursors;
    private final Metadata metadata;
    private final Nodes nodes;
    private final Counts counts;
    private final Replies replies;
    private final Positioner positioner;
    private final PositionWaiters positionWaiters;
    private final Set<Endpoint> fetching = new HashSet<>();
    private final Map<Endpoint, FetchSession> sessions = new HashMap<>();
    private final AtomicBoolean passIsComing = new AtomicBoolean();
    private @Nullable ScheduledFuture<?> timer;
    private int rotation;
    private volatile boolean started;

    /** Whether something goes unfetched until the thread that polls has taken more. */
    private volatile boolean heldBack;

    Fetcher(
            Loop loop,
            ConsumerSettings settings,
            Duration replicaLease,
            Cursors cursors,
            Metadata metadata,
            Nodes nodes,
            @Nullable Coordinator coordinator,
            Counts counts) {
        this.loop = loop;
        this.settings = settings;
        this.replicaLease = replicaLease;
        this.cursors = cursors;
        this.metadata = metadata;
        this.nodes = nodes;
        this.counts = counts;
        this.replies = new Replies(cursors, metadata, this::passSoon);
        this.positioner = new Positioner(cursors, metadata, nodes, replies, coordinator, settings.isolation());
        this.positionWaiters = new PositionWaiters(loop, cursors, metadata);
        metadata.listen(this::passSoon);
    }

    /** For any thread. */
    void start() {
        started = true;
        passSoon();
    }

    /** For any thread, after a change to the cursors. */
    void passSoon() {
        if (started && !passIsComing.getAndSet(true)) {
            loop.execute(this::pass);
        }
    }

    /** For the thread that polls, when it has taken records. */
    void onConsumed() {
        if (heldBack) {
            passSoon();
        }
    }

    /** For any thread. Completes with the cursor's offset once it has one. */
    CompletableFuture<Long> positionOf(Cursor cursor, Duration limit) {
        return loop.submit(() -> {
            passSoon();
            return positionWaiters.await(cursor, limit);
        });
    }

    private void pass() {
        passIsComing.set(false);
        if (timer != null) {
            timer.cancel(false);
        }
        Plan plan = new Plan();
        synchronized (cursors) {
            heldBack = false;
            cursors.all().forEach(plan::consider);
            plan.carryOut();
        }
        positionWaiters.review();
        if (plan.waitsToRetry) {
            timer = loop.schedule(this::pass, RETRY_TICK);
        }
    }

    private void fetch(Endpoint source, List<Cursor> wanting) {
        // A full response leaves out the last partitions, so each has to be first in turn.
        Collections.rotate(wanting, rotation++);
        List<Cursors.Asked> asked = wanting.stream().map(cursors::ask).toList();
        int partitionBytes = Math.max(1, settings.fetchBytes() / Math.min(4, wanting.size()));
        Map<UUID, String> names = new HashMap<>();
        FetchRequest.Builder common = FetchRequest.builder()
                .maxWaitMs((int) MAX_WAIT.toMillis())
                .minBytes(1)
                .isolationLevel(WireTypes.codeOf(settings.isolation()))
                .maxBytes(settings.fetchBytes())
                .rackId(Objects.requireNonNullElse(settings.rack(), ""));
        List<FetchTopic> topics = ByTopic.group(
                wanting,
                cursor -> cursor.partition,
                cursor -> FetchPartition.builder()
                        .partition(cursor.partition.partition())
                        .currentLeaderEpoch(Objects.requireNonNull(metadata.leaderOf(cursor.partition))
                                .epoch())
                        .fetchOffset(Objects.requireNonNull(cursor.fetchFrom).offset())
                        .partitionMaxBytes(partitionBytes)
                        .build(),
                (name, partitions) -> {
                    UUID id = Objects.requireNonNull(metadata.topic(name)).id();
                    names.put(id, name);
                    return new FetchTopic(name, id, partitions);
                });
        FetchSession session = sessions.computeIfAbsent(source, any -> new FetchSession());
        FetchRequest request =
                session.narrow(common, topics, wanting.stream().anyMatch(cursor -> cursor.endOffset < 0));
        Patience patience = nodes.patience()
                .plus(MAX_WAIT)
                .whileLate(late -> metadata.follow(
                        late, asked.stream().map(Cursors.Asked::partition).toList()));
        fetching.add(source);
        replies.await(
                asked,
                nodes.connection(source, Nodes.Lane.WORK)
                        .call(Apis.FETCH, request, patience)
                        .whenComplete((response, failure) -> {
                            fetching.remove(source);
                            session.onAnswer(response);
                        })
                        .thenApply(response -> {
                            if (!FetchSession.isLost(response)) {
                                ClientErrors.check(response.errorCode(), null, "fetch from " + source);
                            }
                            return ByTopic.flatten(
                                    response.responses(),
                                    topic -> names.getOrDefault(topic.topicId(), ""),
                                    FetchableTopicResponse::partitions,
                                    FetchResponse.PartitionData::partitionIndex);
                        }),
                (cursor, answers) -> {
                    FetchResponse.PartitionData answer = answers.get(cursor.partition);
                    if (answer != null) {
                        onFetched(cursor, answer);
                    }
                });
    }

    private void onFetched(Cursor cursor, FetchResponse.PartitionData answer) {
        long offset = Objects.requireNonNull(cursor.fetchFrom).offset();
        if (answer.errorCode() == ErrorCode.OFFSET_OUT_OF_RANGE.code()) {
            if (cursor.replica != null || !cursor.buffer.isEmpty()) {
                // Only the leader can be believed, and what is buffered is still good.
                throw ClientErrors.refusalOf(ErrorCode.OFFSET_NOT_AVAILABLE.code(), null, "read " + cursor.partition);
            }
            cursors.reset(cursor, "offset %s has been deleted, or is past the end".formatted(offset), null);
            return;
        }
        if (answer.errorCode() != ErrorCode.NONE.code()) {
            metadata.hint(
                    cursor.partition,
                    answer.currentLeader().leaderId(),
                    answer.currentLeader().leaderEpoch());
            throw ClientErrors.refusalOf(answer.errorCode(), null, "read " + cursor.partition);
        }
        cursor.endOffset =
                settings.isolation() == Isolation.COMMITTED ? answer.lastStableOffset() : answer.highWatermark();
        if (answer.preferredReadReplica() >= 0) {
            cursor.replica = nodes.addressOf(answer.preferredReadReplica());
            cursor.replicaUntilNanos = System.nanoTime() + replicaLease.toNanos();
            if (cursor.replica == null) {
                throw ClientErrors.refusalOf(ErrorCode.REPLICA_NOT_AVAILABLE.code(), null, "read " + cursor.partition);
            }
        }
        if (answer.records() != null) {
            buffer(cursor, answer.records(), new AbortFilter(answer.abortedTransactions()));
        }
    }

    private void buffer(Cursor cursor, ByteBuf records, AbortFilter filter) {
        try {
            for (RecordBatch batch : RecordBatch.split(records)) {
                if (!batch.hasCurrentFormat()) {
                    throw new MalformedException("its batch is in a format from before Kafka 0.11, or is damaged");
                }
                if (!batch.checksumMatches()) {
                    throw new MalformedException("its batch does not match its checksum");
                }
                boolean hidden = filter.hides(batch);
                if (batch.endOffset() > Objects.requireNonNull(cursor.fetchFrom).offset()) {
                    counts.fetchedBytes.add(batch.sizeInBytes());
                    cursor.add(batch, hidden);
                }
            }
        } catch (MalformedException e) {
            throw new UnreadableRecordException(
                    cursor.partition,
                    Objects.requireNonNull(cursor.fetchFrom).offset(),
                    null,
                    String.valueOf(e.getMessage()),
                    e);
        }
    }

    /** What each cursor needs next, by the node to ask. Used once, under the monitor. */
    private final class Plan {
        private final long now = System.nanoTime();
        private final List<Cursor> uncommitted = new ArrayList<>();
        private final Map<Endpoint, List<Cursor>> unpositioned = new HashMap<>();
        private final Map<Endpoint, List<Cursor>> unchecked = new HashMap<>();
        private final Map<Endpoint, List<Cursor>> fetchable = new HashMap<>();

        /** A fetch that left now might hold the line while another partition of the node has records. */
        private final Set<Endpoint> aboutToHaveMore = new HashSet<>();

        private boolean waitsToRetry;

        void consider(Cursor cursor) {
            if (!cursor.owned) {
                return;
            }
            noticeNewTopic(cursor);
            Metadata.Leader leader = metadata.leaderOf(cursor.partition);
            Endpoint address = leader == null ? null : leader.address();
            if (!cursor.canBeAsked(now)) {
                waitsToRetry |= !cursor.busy && cursor.failure == null;
                if (cursor.busy
                        && cursor.position == null
                        && cursor.failures == 0
                        && address != null
                        && cursor.start != Cursor.COMMITTED) {
                    aboutToHaveMore.add(address);
                }
            } else if (cursor.position == null && cursor.start == Cursor.COMMITTED) {
                uncommitted.add(cursor);
            } else if (leader == null || address == null) {
                lookForLeader(cursor);
            } else if (cursor.position == null) {
                prepare(unpositioned, address, cursor);
            } else if (Positioner.needsCheck(cursor, leader)) {
                prepare(unchecked, address, cursor);
            } else if (cursor.stuck) {
                // The record may yet be read, and fetching has to go on then.
                heldBack = true;
            } else if (!cursor.paused) {
                if (cursor.replica != null && now - cursor.replicaUntilNanos >= 0) {
                    cursor.replica = null;
                }
                fetchable
                        .computeIfAbsent(cursor.replica != null ? cursor.replica : address, any -> new ArrayList<>())
                        .add(cursor);
            }
        }

        void carryOut() {
            if (!uncommitted.isEmpty()) {
                positioner.findCommitted(uncommitted);
            }
            unpositioned.forEach(positioner::lookUp);
            unchecked.forEach(positioner::check);
            fetchable.forEach((source, wanting) -> {
                if (wanting.stream().mapToLong(cursor -> cursor.bufferedBytes).sum() >= settings.fetchBytes()) {
                    heldBack = true;
                } else if (!fetching.contains(source) && !aboutToHaveMore.contains(source)) {
                    fetch(source, wanting);
                }
            });
        }

        private void prepare(Map<Endpoint, List<Cursor>> step, Endpoint leader, Cursor cursor) {
            step.computeIfAbsent(leader, any -> new ArrayList<>()).add(cursor);
            if (cursor.failures == 0) {
                aboutToHaveMore.add(leader);
            }
        }

        /** The metadata keeps looking for a missing topic by itself, and {@link Interest} reports that. */
        private void lookForLeader(Cursor cursor) {
            if (metadata.faultOf(cursor.partition.topic()) != null) {
                return;
            }
            cursor.failure = metadata.faultOf(cursor.partition, cursor.assignedNanos);
            cursors.onChanged(cursor);
            metadata.want(cursor.partition.topic());
            metadata.refresh();
        }

        private void noticeNewTopic(Cursor cursor) {
            Metadata.Topic topic = metadata.topic(cursor.partition.topic());
            if (topic != null && !topic.id().equals(cursor.topicId)) {
                if (cursor.topicId != null && cursor.position != null) {
                    // It was deleted and made again, so offsets mean something else, and the group has none.
                    cursor.lookUp(Cursor.COMMITTED);
                    cursor.committed = null;
                }
                cursor.topicId = topic.id();
            }
        }
    }
}
