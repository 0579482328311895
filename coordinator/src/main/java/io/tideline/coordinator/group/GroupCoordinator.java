package io.tideline.coordinator.group;

import io.micrometer.core.instrument.Counter;
import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.group.classic.JoinGroupDecision;
import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.coordinator.group.consumer.ConsumerHeartbeatRequest;
import io.tideline.coordinator.group.consumer.HeartbeatDecision;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.offsets.OffsetRequests;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorStateMachine;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteResponse;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.message.SyncGroupRequest;
import io.tideline.protocol.message.SyncGroupResponse;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.text.UserText;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Coordinates the groups of one partition of the offsets topic, for one leader epoch. Owned by the shard's loop. */
public final class GroupCoordinator implements CoordinatorStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(GroupCoordinator.class);
    private static final String HOW_TO_SWITCH =
            "A group's members must all use one protocol. To switch, stop them all and then start them with the other group.protocol. The group keeps its offsets.";

    /**
     * How long an isolated coordinator keeps serving. It is less than it takes to elect another leader and for that one
     * to time a member out.
     */
    private static final long MAX_ISOLATION_MILLIS = 3_000;

    private final CoordinatorPartition partition;
    private final CoordinatorContext host;
    private final CoordinatorLog log;
    private final Timers timers = new Timers();
    private final GroupTable table;
    private final EvictedGroups evicted;
    private final GroupViews views;
    private final Runnable onTimersSet;

    /** The groups for which each producer has offsets in a transaction. */
    private final Map<Long, Set<String>> groupsOfProducer = new HashMap<>();

    private long isolatedMillis;

    GroupCoordinator(
            CoordinatorPartition partition,
            GroupConfig config,
            CoordinatorContext host,
            GroupEviction eviction,
            TopicMatcher matcher,
            Counter rebalances,
            Runnable onTimersSet) {
        this.partition = partition;
        this.host = host;
        this.log = partition.log();
        this.table = new GroupTable(
                partition,
                eviction,
                memory -> new GroupContext(config, host, log, timers, memory, matcher, rebalances));
        this.evicted = new EvictedGroups(partition, host, config, table, onTimersSet);
        this.views = new GroupViews(table, host);
        this.onTimersSet = onTimersSet;
    }

    @Override
    public CoordinatorPartition partition() {
        return partition;
    }

    @Override
    public CoordinatorStateMachine.Loader newLoader() {
        return new GroupLoader(partition.leader(), account(), evicted.emptyIds(), this::onLoaded);
    }

    @Override
    public void unload() {
        evicted.releaseWaitingRequests();
        failWaitingRequests();
    }

    @Override
    public ErrorCode unavailability() {
        return isolatedMillis >= MAX_ISOLATION_MILLIS && !isConnected()
                ? ErrorCode.NOT_COORDINATOR
                : partition.unavailability();
    }

    public void join(JoinRequest join, Consumer<JoinGroupResponse> reply) {
        change(join.request().groupId(), group -> {
            if (group.hasConsumerMembers()) {
                // A JoinGroup response has no field for an error message.
                LOG.warn(
                        "Refusing client {} in group {}, whose members use group.protocol=consumer. {}",
                        UserText.quote(join.clientId()),
                        UserText.quote(group.id()),
                        HOW_TO_SWITCH);
                reply.accept(GroupErrorResponses.toJoin(
                        ErrorCode.INCONSISTENT_GROUP_PROTOCOL, join.request().memberId()));
                return;
            }
            new JoinGroupDecision(group.classic(), join, reply).decide(group.context());
            if (group.hasClassicMembers()) {
                group.consumers().retire();
            }
        });
    }

    /** The request must have passed {@link ConsumerHeartbeatRequest#refusal}. */
    public void heartbeat(ConsumerHeartbeatRequest heartbeat, Consumer<ConsumerGroupHeartbeatResponse> reply) {
        change(heartbeat.request().groupId(), group -> {
            if (group.hasClassicMembers() && heartbeat.request().memberEpoch() == ConsumerHeartbeatRequest.JOIN) {
                reply.accept(GroupErrorResponses.toHeartbeat(
                        ErrorCode.GROUP_ID_NOT_FOUND,
                        "Group " + UserText.quote(group.id()) + " has members that use group.protocol=classic. "
                                + HOW_TO_SWITCH));
            } else {
                new HeartbeatDecision(group.consumers(), group.context(), heartbeat, reply).decide();
            }
        });
    }

    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        table.findOrBlank(request.groupId()).classic().sync(request, reply);
    }

    public ErrorCode heartbeat(HeartbeatRequest request) {
        return table.findOrBlank(request.groupId())
                .classic()
                .heartbeat(request.memberId(), request.groupInstanceId(), request.generationId());
    }

    public ErrorCode leave(String groupId, MemberIdentity member) {
        return table.findOrBlank(groupId).members().remove(member);
    }

    public void commit(OffsetCommitRequest request, Consumer<OffsetCommitResponse> reply) {
        int generation = request.generationIdOrMemberEpoch();
        change(
                request.groupId(),
                group -> new OffsetRequests(group.offsets())
                        .commit(
                                request,
                                null,
                                generation >= 0 && table.find(group.id()) == null
                                        ? ErrorCode.ILLEGAL_GENERATION
                                        : group.members().checkCommit(request),
                                reply));
    }

    /** Commits offsets in a transaction, which the caller has verified to be open and to include this partition. */
    public void commit(OffsetCommitRequest request, TransactionalWriter writer, Consumer<OffsetCommitResponse> reply) {
        long position = log.position();
        change(
                request.groupId(),
                group -> new OffsetRequests(group.offsets())
                        .commit(request, writer, checkTransactionalCommit(group, request), reply));
        if (log.position() > position) {
            groupsOfProducer
                    .computeIfAbsent(writer.producerId(), any -> new HashSet<>())
                    .add(request.groupId());
        }
    }

    /** Validates the member id and epoch of an OffsetFetch. */
    public ErrorCode checkFetch(String groupId, @Nullable String memberId, int memberEpoch) {
        Group group = table.find(groupId);
        return group == null ? ErrorCode.NONE : group.consumers().checkFetch(memberId, memberEpoch);
    }

    /** With {@code onlyStable}, an offset that an open transaction may yet change is refused. */
    public List<OffsetFetchResponseTopics> fetch(
            String groupId, @Nullable List<OffsetFetchRequestTopics> topics, boolean onlyStable) {
        return new OffsetRequests(table.findOrBlank(groupId).offsets()).fetch(topics, onlyStable);
    }

    public void deleteOffsets(OffsetDeleteRequest request, Consumer<OffsetDeleteResponse> reply) {
        Group group = table.find(request.groupId());
        if (group == null) {
            reply.accept(GroupErrorResponses.toOffsetDelete(ErrorCode.GROUP_ID_NOT_FOUND));
            return;
        }
        group.members()
                .topics()
                .ifPresentOrElse(
                        subscribed -> new OffsetRequests(group.offsets()).delete(request, subscribed, reply),
                        () -> reply.accept(GroupErrorResponses.toOffsetDelete(ErrorCode.NON_EMPTY_GROUP)));
    }

    public void delete(String groupId, Consumer<ErrorCode> reply) {
        Group group = table.find(groupId);
        if (group == null || !group.isEmpty()) {
            reply.accept(group == null ? ErrorCode.GROUP_ID_NOT_FOUND : ErrorCode.NON_EMPTY_GROUP);
            return;
        }
        table.delete(group, () -> {}, reply);
    }

    public GroupViews views() {
        return views;
    }

    /**
     * Appends a transaction marker by calling {@code append}, and ends the producer's pending offsets once it commits.
     * Returns whether the marker is in the log, from this call or an earlier one.
     */
    boolean onMarker(Marker marker, BooleanSupplier append) {
        long position = log.position();
        boolean appended = append.getAsBoolean();
        Set<String> ended = log.position() > position ? groupsOfProducer.remove(marker.producerId()) : null;
        if (ended != null) {
            log.whenCommitted(
                    log.position(),
                    () -> ended.forEach(id -> table.findOrBlank(id)
                            .offsets()
                            .endTransaction(marker.producerId(), position, marker.commits())));
        }
        return appended;
    }

    MemoryAccount account() {
        return partition.account();
    }

    EvictedGroups evicted() {
        return evicted;
    }

    /** A copy of those that are in memory, and not being evicted. */
    List<Group> groups() {
        return evicted.remaining().toList();
    }

    /** Tracks how long the coordinator has been isolated. Call it periodically, whether or not any timer is set. */
    void checkIsolation(long elapsedMillis) {
        boolean wasServing = isolatedMillis < MAX_ISOLATION_MILLIS;
        isolatedMillis = isConnected() ? 0 : isolatedMillis + elapsedMillis;
        if (wasServing && isolatedMillis >= MAX_ISOLATION_MILLIS) {
            failWaitingRequests();
        }
    }

    /** Advances the timers, and returns whether any may still be running. */
    boolean tick(long elapsedMillis) {
        if (partition.hasEnded() || !(timers.anyIsSet() || log.isWaiting())) {
            return false;
        }
        log.tick(elapsedMillis);

        // Sessions must not expire while the coordinator itself refuses the heartbeats.
        if (isolatedMillis < MAX_ISOLATION_MILLIS) {
            timers.advance(elapsedMillis);
        }
        return true;
    }

    /**
     * Without the controller or all followers, another node may have become the coordinator, and be reassigning the
     * partitions of members whose heartbeats this one still accepts.
     */
    private boolean isConnected() {
        return host.hasController() || partition.leader().hasAllFollowers();
    }

    /** Older producers send no member id, and rely on being fenced by their transactional id. */
    private ErrorCode checkTransactionalCommit(Group group, OffsetCommitRequest request) {
        int generation = request.generationIdOrMemberEpoch();
        if (generation < 0 && request.memberId().isEmpty()) {
            return ErrorCode.NONE;
        }
        if (table.find(group.id()) == null) {
            return ErrorCode.GROUP_ID_NOT_FOUND;
        }
        // Producers treat REBALANCE_IN_PROGRESS as fatal, and the member does have the current generation.
        ErrorCode error = group.members().checkCommit(request);

        return error == ErrorCode.REBALANCE_IN_PROGRESS ? ErrorCode.NONE : error;
    }

    /** Applies a change to a group, which is created if need be. A refused request leaves no group behind. */
    private void change(String groupId, Consumer<Group> change) {
        Group group = table.findOrBlank(groupId);
        if (group.isIdle() && host.millisSince(group.lastUseMillis()) >= UsageHistory.ABSENCE.toMillis()) {
            group.offsets().markReturned();
        }
        change.accept(group);
        if (!group.isAbandoned()) {
            table.keep(group);
        }
    }

    /** Answers waiting JoinGroup and SyncGroup requests with NOT_COORDINATOR. */
    private void failWaitingRequests() {
        table.all().forEach(group -> group.classic().failWaitingRequests());
    }

    private void onLoaded(GroupLoader loader) {
        evicted.adopt(loader.evicted);
        loader.groups.forEach((id, stored) -> table.keep(id).load(stored));
        loader.consumerGroups.forEach(id -> table.findOrBlank(id)
                .consumers()
                .load(loader.members.getOrDefault(id, Map.of()).values()));
        loader.members.forEach((id, members) -> {
            if (!loader.consumerGroups.contains(id)) {
                members.values().forEach(table.findOrBlank(id).consumers()::discard);
            }
        });
        loader.offsets.forEach((id, stored) -> table.keep(id).offsets().load(stored));
        loader.pending.forEach((id, stored) -> {
            table.keep(id).offsets().load(stored);
            stored.all()
                    .forEach(one -> groupsOfProducer
                            .computeIfAbsent(one.producerId(), any -> new HashSet<>())
                            .add(id));
        });
        partition.onLoaded(() -> evicted.remaining()
                .filter(group -> group.usage().isEstablished())
                .mapToLong(Group::sizeBytes)
                .sum());
        onTimersSet.run();
    }
}
