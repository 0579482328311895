package io.tideline.coordinator.group;

import io.micrometer.core.instrument.Counter;
import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.group.classic.JoinGroupDecision;
import io.tideline.coordinator.group.classic.JoinRequest;
import io.tideline.coordinator.group.consumer.ConsumerGroupView;
import io.tideline.coordinator.group.consumer.ConsumerHeartbeatRequest;
import io.tideline.coordinator.group.consumer.HeartbeatDecision;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.group.state.GroupGeneration;
import io.tideline.coordinator.group.state.GroupMemory;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.offsets.OffsetRequests;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorStateMachine;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.HeartbeatRequest;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.LeaveGroupRequest.MemberIdentity;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
    private final MemoryAccount account;
    private final GroupEviction eviction;
    private final Function<GroupMemory, GroupContext> contextWith;
    private final Runnable onTimersSet;
    private final Map<String, Group> groups = new LinkedHashMap<>();

    /** The groups for which each producer has offsets in a transaction. */
    private final Map<Long, Set<String>> groupsOfProducer = new HashMap<>();

    /** Evicted groups keep their memory until their deletion is committed. */
    private final Set<String> evicted = new HashSet<>();

    private long evictedBytes;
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
        this.account = partition.account();
        this.eviction = eviction;
        this.contextWith = memory -> new GroupContext(config, host, log, timers, memory, matcher, rebalances);
        this.onTimersSet = onTimersSet;
    }

    @Override
    public CoordinatorPartition partition() {
        return partition;
    }

    @Override
    public CoordinatorStateMachine.Loader newLoader() {
        return new GroupLoader(partition.leader(), account, this::onLoaded);
    }

    @Override
    public void unload() {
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
        groupOrBlank(request.groupId()).classic().sync(request, reply);
    }

    public ErrorCode heartbeat(HeartbeatRequest request) {
        return groupOrBlank(request.groupId())
                .classic()
                .heartbeat(request.memberId(), request.groupInstanceId(), request.generationId());
    }

    public ErrorCode leave(String groupId, MemberIdentity member) {
        return groupOrBlank(groupId).members().remove(member);
    }

    public void commit(OffsetCommitRequest request, Consumer<OffsetCommitResponse> reply) {
        int generation = request.generationIdOrMemberEpoch();
        change(
                request.groupId(),
                group -> new OffsetRequests(group.offsets())
                        .commit(
                                request,
                                null,
                                generation >= 0 && !groups.containsKey(group.id())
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
        Group group = find(groupId);
        return group == null ? ErrorCode.NONE : group.consumers().checkFetch(memberId, memberEpoch);
    }

    /** With {@code onlyStable}, an offset that an open transaction may yet change is refused. */
    public List<OffsetFetchResponseTopics> fetch(
            String groupId, @Nullable List<OffsetFetchRequestTopics> topics, boolean onlyStable) {
        return new OffsetRequests(groupOrBlank(groupId).offsets()).fetch(topics, onlyStable);
    }

    public void deleteOffsets(OffsetDeleteRequest request, Consumer<OffsetDeleteResponse> reply) {
        Group group = find(request.groupId());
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
        Group group = find(groupId);
        if (group == null || !group.isEmpty()) {
            reply.accept(group == null ? ErrorCode.GROUP_ID_NOT_FOUND : ErrorCode.NON_EMPTY_GROUP);
            return;
        }
        delete(group, () -> {}, reply);
    }

    /** Describes only classic groups, as Kafka's DescribeGroups does. */
    public DescribedGroup.Builder describe(String groupId) {
        Group group = find(groupId);
        return group == null || group.consumers().isInUse()
                ? DescribedGroup.builder()
                        .groupId(groupId)
                        .groupState("Dead")
                        .errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code())
                        .errorMessage("Group " + UserText.quote(groupId)
                                + (group == null ? " does not exist." : " uses the consumer protocol."))
                : group.classic().describe();
    }

    public ConsumerGroupDescribeResponse.DescribedGroup.Builder describeConsumers(String groupId) {
        Group group = find(groupId);
        if (group != null && group.consumers().isInUse()) {
            return ConsumerGroupView.of(groupId, group.consumers(), host.image());
        }
        return ConsumerGroupDescribeResponse.DescribedGroup.builder()
                .groupId(groupId)
                .errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code())
                .errorMessage("Group " + UserText.quote(groupId)
                        + (group == null ? " does not exist." : " uses the classic protocol."));
    }

    /** {@code shown} chooses how much of the detail the caller sees, and {@code seesTopic} which topics. */
    public LastRebalance lastRebalance(
            String groupId, Function<RebalanceDetail, String> shown, Predicate<String> seesTopic) {
        LastRebalance.Builder answer = LastRebalance.builder().groupId(groupId);
        Group group = find(groupId);
        if (group == null) {
            return answer.errorCode(ErrorCode.GROUP_ID_NOT_FOUND.code()).build();
        }
        Optional.ofNullable(group.metadata().lastRebalance())
                .ifPresent(last -> answer.cause(last.cause().name())
                        .detail(shown.apply(last.detail()))
                        .startedMs(last.startedMillis()));
        return answer.generation(group.metadata().generation().number())
                .lastTopics(group.lastTopics().stream()
                        .flatMap(id -> host.image().topic(id).stream())
                        .map(Topic::name)
                        .filter(seesTopic)
                        .sorted()
                        .toList())
                .build();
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
                    () -> ended.forEach(id -> groupOrBlank(id)
                            .offsets()
                            .endTransaction(marker.producerId(), position, marker.commits())));
        }
        return appended;
    }

    Stream<ListedGroup> list() {
        return groups.values().stream().map(Group::listing);
    }

    /** A copy. */
    List<Group> groups() {
        return List.copyOf(groups.values());
    }

    MemoryAccount account() {
        return account;
    }

    /** The heap that will still be in use once the pending evictions have committed. */
    long remainingBytes() {
        return account.bytes() - evictedBytes;
    }

    /** The groups that are not being evicted. */
    Stream<Group> remainingGroups() {
        return groups.values().stream().filter(group -> !evicted.contains(group.id()));
    }

    /** Deletes an idle group from among the {@link #remainingGroups}, and returns whether the deletion was appended. */
    boolean evict(Group group) {
        long position = log.position();
        long bytes = group.sizeBytes();
        delete(
                group,
                () -> {
                    evicted.remove(group.id());
                    evictedBytes -= bytes;
                },
                error -> {});
        if (log.position() == position) {
            return false;
        }
        evicted.add(group.id());
        evictedBytes += bytes;
        return true;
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
        if (!groups.containsKey(group.id())) {
            return ErrorCode.GROUP_ID_NOT_FOUND;
        }
        // Producers treat REBALANCE_IN_PROGRESS as fatal, and the member does have the current generation.
        ErrorCode error = group.members().checkCommit(request);

        return error == ErrorCode.REBALANCE_IN_PROGRESS ? ErrorCode.NONE : error;
    }

    private void delete(Group group, Runnable onCommitted, Consumer<ErrorCode> reply) {
        GroupGeneration deleted = group.metadata().generation();
        group.offsets()
                .deleteWithGroup(
                        () -> {
                            // A join or commit that has arrived meanwhile follows the deletion in the log too, so the
                            // group stays.
                            if (group.isEmpty()
                                    && group.offsets().isEmpty()
                                    && group.metadata().generation().equals(deleted)
                                    && groups.remove(group.id(), group)) {
                                group.metadata().setLastTopics(List.of());
                                account.take(-Group.BASE_BYTES);
                            }
                            onCommitted.run();
                        },
                        outcome -> reply.accept(outcome.error));
    }

    /** Every request looks its group up here, so this is where the thread is checked. */
    private @Nullable Group find(String groupId) {
        partition.checkThread();
        return groups.get(groupId);
    }

    private Group groupOrBlank(String groupId) {
        Group group = find(groupId);
        if (group != null) {
            return group;
        }
        GroupMemory memory = new GroupMemory(account, (bytes, ifNew) -> hasRoomFor(groupId, bytes, ifNew));
        return Group.blank(groupId, contextWith.apply(memory));
    }

    private Group keep(Group group) {
        if (groups.putIfAbsent(group.id(), group) == null) {
            account.take(Group.BASE_BYTES);
        }
        return group;
    }

    private boolean hasRoomFor(String groupId, long moreBytes, MemoryReserve ifNew) {
        Group group = find(groupId);
        long bytes = moreBytes + (group == null ? Group.BASE_BYTES : 0);
        eviction.onDemand(account, bytes);
        return account.hasRoomFor(bytes, group == null ? ifNew : group.reserve());
    }

    /** Applies a change to a group, which is created if need be. A refused request leaves no group behind. */
    private void change(String groupId, Consumer<Group> change) {
        Group group = groupOrBlank(groupId);
        if (group.isIdle() && host.millisSince(group.lastUseMillis()) >= UsageHistory.ABSENCE.toMillis()) {
            group.offsets().markReturned();
        }
        change.accept(group);
        if (!group.isAbandoned()) {
            keep(group);
        }
    }

    /** Answers waiting JoinGroup and SyncGroup requests with NOT_COORDINATOR. */
    private void failWaitingRequests() {
        groups.values().forEach(group -> group.classic().failWaitingRequests());
    }

    private void onLoaded(GroupLoader loader) {
        loader.groups.forEach((id, stored) -> {
            Group group = keep(groupOrBlank(id));
            group.metadata().load(stored);
            group.classic().load(stored);
        });
        loader.consumerGroups.forEach(id -> groupOrBlank(id)
                .consumers()
                .load(loader.members.getOrDefault(id, Map.of()).values()));
        loader.members.forEach((id, members) -> {
            if (!loader.consumerGroups.contains(id)) {
                members.values().forEach(groupOrBlank(id).consumers()::discard);
            }
        });
        loader.offsets.forEach((id, stored) -> keep(groupOrBlank(id)).offsets().load(stored));
        loader.pending.forEach((id, stored) -> {
            keep(groupOrBlank(id)).offsets().load(stored);
            stored.all()
                    .forEach(one -> groupsOfProducer
                            .computeIfAbsent(one.producerId(), any -> new HashSet<>())
                            .add(id));
        });
        partition.onLoaded(() -> remainingGroups()
                .filter(group -> group.usage().isEstablished())
                .mapToLong(Group::sizeBytes)
                .sum());
        onTimersSet.run();
    }
}
