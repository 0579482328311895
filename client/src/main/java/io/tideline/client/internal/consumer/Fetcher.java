package io.tideline.client.internal.consumer;

import io.netty.buffer.ByteBuf;
import io.tideline.client.Isolation;
import io.tideline.client.UnreadableRecordException;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.client.internal.network.RequestTimeouts;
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

    private final ClientLoop loop;
    private final ConsumerSettings settings;
    private final Duration replicaLease;
    private final FetchCursors cursors;
    private final ClientMetadata metadata;
    private final ConnectionPool nodes;
    private final ClientCounters counters;
    private final CursorResponseHandler responses;
    private final PositionResolver positionResolver;
    private final PositionWaiters positionWaiters;
    private final Set<Endpoint> fetching = new HashSet<>();
    private final Map<Endpoint, FetchSessionHandler> sessions = new HashMap<>();
    private final AtomicBoolean passIsComing = new AtomicBoolean();
    private @Nullable ScheduledFuture<?> timer;
    private int rotation;
    private volatile boolean started;

    /** Whether something goes unfetched until the thread that polls has taken more. */
    private volatile boolean heldBack;

    Fetcher(
            ClientLoop loop,
            ConsumerSettings settings,
            Duration replicaLease,
            FetchCursors cursors,
            ClientMetadata metadata,
            ConnectionPool nodes,
            @Nullable CoordinatorClient coordinator,
            ClientCounters counters) {
        this.loop = loop;
        this.settings = settings;
        this.replicaLease = replicaLease;
        this.cursors = cursors;
        this.metadata = metadata;
        this.nodes = nodes;
        this.counters = counters;
        this.responses = new CursorResponseHandler(cursors, metadata, this::passSoon);
        this.positionResolver =
                new PositionResolver(cursors, metadata, nodes, responses, coordinator, settings.isolation());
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
    CompletableFuture<Long> positionOf(FetchCursor cursor, Duration limit) {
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

    private void fetch(Endpoint source, List<FetchCursor> wanting) {
        // A full response leaves out the last partitions, so each has to be first in turn.
        Collections.rotate(wanting, rotation++);
        List<FetchCursors.InFlight> inFlight =
                wanting.stream().map(cursors::beginRequest).toList();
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
        FetchSessionHandler session = sessions.computeIfAbsent(source, any -> new FetchSessionHandler());
        FetchRequest request =
                session.narrow(common, topics, wanting.stream().anyMatch(cursor -> cursor.endOffset < 0));
        RequestTimeouts timeouts = nodes.timeouts()
                .plus(MAX_WAIT)
                .whileLate(late -> metadata.closeIfLeaderMoved(
                        late,
                        inFlight.stream().map(FetchCursors.InFlight::partition).toList()));
        fetching.add(source);
        responses.await(
                inFlight,
                nodes.connection(source, ConnectionPool.Purpose.DATA)
                        .call(Apis.FETCH, request, timeouts)
                        .whenComplete((response, failure) -> {
                            fetching.remove(source);
                            session.onAnswer(response);
                        })
                        .thenApply(response -> {
                            if (!FetchSessionHandler.isLost(response)) {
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

    private void onFetched(FetchCursor cursor, FetchResponse.PartitionData answer) {
        long offset = Objects.requireNonNull(cursor.fetchFrom).offset();
        if (answer.errorCode() == ErrorCode.OFFSET_OUT_OF_RANGE.code()) {
            if (cursor.replica != null || !cursor.buffer.isEmpty()) {
                // A follower may only be behind, and buffered records are still valid, so retry before resetting.
                throw ClientErrors.refusalOf(ErrorCode.OFFSET_NOT_AVAILABLE.code(), null, "read " + cursor.partition);
            }
            cursors.reset(cursor, "offset %s has been deleted, or is past the end".formatted(offset), null);
            return;
        }
        if (answer.errorCode() != ErrorCode.NONE.code()) {
            metadata.onLeaderHint(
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

    private void buffer(FetchCursor cursor, ByteBuf records, AbortFilter filter) {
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
                    counters.fetchedBytes.add(batch.sizeInBytes());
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
        private final List<FetchCursor> uncommitted = new ArrayList<>();
        private final Map<Endpoint, List<FetchCursor>> unpositioned = new HashMap<>();
        private final Map<Endpoint, List<FetchCursor>> unchecked = new HashMap<>();
        private final Map<Endpoint, List<FetchCursor>> fetchable = new HashMap<>();

        /** Nodes with a partition that is about to be fetchable. A fetch sent now could be held, and delay that one. */
        private final Set<Endpoint> aboutToHaveMore = new HashSet<>();

        private boolean waitsToRetry;

        void consider(FetchCursor cursor) {
            if (!cursor.owned) {
                return;
            }
            noticeNewTopic(cursor);
            ClientMetadata.Leader leader = metadata.leaderOf(cursor.partition);
            Endpoint address = leader == null ? null : leader.address();
            if (!cursor.canBeAsked(now)) {
                waitsToRetry |= !cursor.busy && cursor.failure == null;
                if (cursor.busy
                        && cursor.position == null
                        && cursor.failures == 0
                        && address != null
                        && cursor.start != FetchCursor.COMMITTED) {
                    aboutToHaveMore.add(address);
                }
            } else if (cursor.position == null && cursor.start == FetchCursor.COMMITTED) {
                uncommitted.add(cursor);
            } else if (leader == null || address == null) {
                lookForLeader(cursor);
            } else if (cursor.position == null) {
                prepare(unpositioned, address, cursor);
            } else if (PositionResolver.needsValidation(cursor, leader)) {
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
                positionResolver.findCommitted(uncommitted);
            }
            unpositioned.forEach(positionResolver::lookUp);
            unchecked.forEach(positionResolver::validate);
            fetchable.forEach((source, wanting) -> {
                if (wanting.stream().mapToLong(cursor -> cursor.bufferedBytes).sum() >= settings.fetchBytes()) {
                    heldBack = true;
                } else if (!fetching.contains(source) && !aboutToHaveMore.contains(source)) {
                    fetch(source, wanting);
                }
            });
        }

        private void prepare(Map<Endpoint, List<FetchCursor>> step, Endpoint leader, FetchCursor cursor) {
            step.computeIfAbsent(leader, any -> new ArrayList<>()).add(cursor);
            if (cursor.failures == 0) {
                aboutToHaveMore.add(leader);
            }
        }

        /** The metadata keeps looking for a missing topic by itself, and {@link SubscriptionState} reports that. */
        private void lookForLeader(FetchCursor cursor) {
            if (metadata.faultOf(cursor.partition.topic()) != null) {
                return;
            }
            cursor.failure = metadata.faultOf(cursor.partition, cursor.assignedNanos);
            cursors.onChanged(cursor);
            metadata.want(cursor.partition.topic());
            metadata.refresh();
        }

        private void noticeNewTopic(FetchCursor cursor) {
            ClientMetadata.Topic topic = metadata.topic(cursor.partition.topic());
            if (topic != null && !topic.id().equals(cursor.topicId)) {
                if (cursor.topicId != null && cursor.position != null) {
                    // It was deleted and made again, so offsets mean something else, and the group has none.
                    cursor.lookUp(FetchCursor.COMMITTED);
                    cursor.committed = null;
                }
                cursor.topicId = topic.id();
            }
        }
    }
}
