package io.tideline.coordinator.group;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.memory.HeapShare;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorRuntime;
import io.tideline.log.replication.Replicas;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListGroupsResponse.ListedGroup;
import io.tideline.protocol.record.Marker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A node's group coordinators: one for each partition of the offsets topic that it leads. Owned by the shard's loop.
 */
public final class GroupCoordinators {
    private static final long ISOLATION_CHECK_MILLIS = 500;

    /** Every record of a group repeats its id. */
    private static final int MAX_GROUP_ID_CHARS = 1_024;

    private final GroupConfig config;
    private final Replicas replicas;
    private final CoordinatorContext host;
    private final Counter rebalances;
    private final TopicMatcher matcher;
    private final GroupEviction eviction;
    private final GroupTicker ticker;
    private final CoordinatorRuntime<GroupCoordinator> runtime;
    private int partitionsInCluster;

    public GroupCoordinators(GroupConfig config, Replicas replicas, CoordinatorContext host, MeterRegistry meters) {
        this.config = config;
        this.replicas = replicas;
        this.host = host;
        this.matcher = new TopicMatcher(host::schedule);
        HeapShare share = new HeapShare("groups", config.memoryBytes(), host::schedule, "tideline.group", meters);
        this.runtime = new CoordinatorRuntime<>(InternalTopic.OFFSETS, replicas, host, share, this::newCoordinator);
        this.eviction = new GroupEviction(host, runtime.all(), meters);
        share.onCrowding(account -> eviction.onDemand(account, 0));
        this.ticker = new GroupTicker(config, host, runtime.all());
        this.rebalances = Counter.builder("tideline.group.rebalances")
                .description("Rebalances begun by this node's coordinators")
                .register(meters);
        checkIsolation(host.monotonicMillis());
        host.schedule(this::expire, config.expiryInterval().toMillis());
    }

    /** Call it after the replicas have applied new metadata. */
    public void onMetadata() {
        ClusterImage image = host.image();
        runtime.onMetadata();
        // Most changes are elections, which need no scan of the groups.
        if (image.partitionCount() < partitionsInCluster) {
            runtime.available().forEach(coordinator -> coordinator.groups().forEach(OffsetExpiry::dropDeletedTopics));
        }
        partitionsInCluster = image.partitionCount();
    }

    /**
     * Runs {@code action} on a group's coordinator if it is on this node, and it and the group are loaded. Otherwise passes the error for the
     * client to {@code otherwise}.
     */
    public void with(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        if (groupId.length() > MAX_GROUP_ID_CHARS) {
            otherwise.accept(ErrorCode.INVALID_GROUP_ID);
            return;
        }
        runtime.with(
                groupId,
                coordinator -> {
                    if (coordinator.evicted().admit(groupId)) {
                        ticker.catchUp();
                        action.accept(coordinator);
                        ticker.keepTicking();
                    } else {
                        otherwise.accept(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
                    }
                },
                otherwise);
    }

    /**
     * Runs {@code then} once those of the groups that were evicted are back, or have been waited for long enough. Older
     * clients do not retry COORDINATOR_LOAD_IN_PROGRESS outside a join, and this spares them that answer.
     */
    public void awaitReload(List<String> groupIds, Runnable then) {
        AtomicInteger awaited = new AtomicInteger(groupIds.size() + 1);
        Runnable countDown = () -> {
            if (awaited.decrementAndGet() == 0) {
                then.run();
            }
        };
        for (String id : groupIds) {
            if (id.length() > MAX_GROUP_ID_CHARS) {
                countDown.run();
            } else {
                runtime.with(
                        id, coordinator -> coordinator.evicted().awaitReload(id, countDown), error -> countDown.run());
            }
        }
        countDown.run();
    }

    /** Like {@link #with}, after {@link #awaitReload}. */
    public void withReloaded(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        awaitReload(List.of(groupId), () -> with(groupId, action, otherwise));
    }

    /** Like {@link #withReloaded}, but first confirms the leadership, so that a deposed coordinator serves no stale read. */
    public void withCurrent(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        withReloaded(
                groupId,
                coordinator -> coordinator.partition().log().confirmLeadership(isCurrent -> {
                    if (!isCurrent) {
                        otherwise.accept(ErrorCode.NOT_COORDINATOR);
                    } else if (coordinator.evicted().admit(groupId)) {
                        action.accept(coordinator);
                    } else {
                        // It was evicted while the followers were asked.
                        otherwise.accept(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
                    }
                }),
                otherwise);
    }

    /**
     * Appends a transaction marker through the partition's coordinator, which must see it. Returns false if the
     * coordinator is not loaded.
     */
    public boolean onMarker(int partition, Marker marker, BooleanSupplier append) {
        return runtime.availableAt(partition)
                .filter(coordinator -> coordinator.onMarker(marker, append))
                .isPresent();
    }

    /** Like {@link #with}, for membership requests. The empty group id is valid only for storing offsets. */
    public void withMembers(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        if (groupId.isEmpty()) {
            otherwise.accept(ErrorCode.INVALID_GROUP_ID);
        } else {
            with(groupId, action, otherwise);
        }
    }

    /** Empty while any coordinator is loading, since the list would be incomplete. */
    public Optional<List<ListedGroup>> list() {
        return runtime.availableUnlessLoading()
                .map(all -> all.stream()
                        .flatMap(coordinator -> coordinator.views().list())
                        .toList());
    }

    /** Snapshots of the groups whose coordinators are on this node and loaded. */
    public List<GroupSnapshot> snapshots() {
        return runtime.available().stream()
                .flatMap(coordinator -> coordinator.views().snapshots())
                .toList();
    }

    private GroupCoordinator newCoordinator(CoordinatorPartition partition) {
        return new GroupCoordinator(partition, config, host, eviction, matcher, rebalances, ticker::keepTicking);
    }

    /** Unlike a session timeout, this counts a pause of the node in full, since time has passed for a successor. */
    private void checkIsolation(long lastCheckMillis) {
        long nowMillis = host.monotonicMillis();
        runtime.all().forEach(coordinator -> coordinator.checkIsolation(nowMillis - lastCheckMillis));
        host.schedule(() -> checkIsolation(nowMillis), ISOLATION_CHECK_MILLIS);
    }

    private void expire() {
        new OffsetExpiry(replicas, host, config).run(runtime.available());
        runtime.available().forEach(coordinator -> coordinator.evicted().expire());
        host.schedule(this::expire, config.expiryInterval().toMillis());
    }
}
