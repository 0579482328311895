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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A node's coordinators: one for each partition of the offsets topic that it leads. */
public final class GroupCoordinators {
    private static final long TOUCH_CHECK_MILLIS = 500;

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
        this.eviction = new GroupEviction(config, host, runtime.all(), meters);
        share.onCrowding(account -> eviction.onDemand(account, 0));
        this.ticker = new GroupTicker(config, host, runtime.all());
        this.rebalances = Counter.builder("tideline.group.rebalances")
                .description("Rebalances begun by this node's coordinators")
                .register(meters);
        checkTouch(host.monotonicMillis());
        host.schedule(this::expire, config.expiryInterval().toMillis());
    }

    /** To be called whenever the replicas have taken a change of metadata. */
    public void onMetadata() {
        ClusterImage image = host.image();
        runtime.onMetadata();
        // Most changes are elections, which no group need look at.
        if (image.partitionCount() < partitionsInCluster) {
            runtime.available().forEach(coordinator -> coordinator.groups().forEach(OffsetExpiry::dropDeletedTopics));
        }
        partitionsInCluster = image.partitionCount();
    }

    /** Hands over a group's coordinator if it is here and ready, and otherwise says why not. */
    public void with(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        if (groupId.length() > MAX_GROUP_ID_CHARS) {
            otherwise.accept(ErrorCode.INVALID_GROUP_ID);
            return;
        }
        runtime.with(
                groupId,
                coordinator -> {
                    ticker.catchUp();
                    action.accept(coordinator);
                    ticker.keepTicking();
                },
                otherwise);
    }

    /** Like {@link #with}, but only once it is certain that no successor has committed what this one has not seen. */
    public void withCurrent(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        with(
                groupId,
                coordinator -> coordinator.partition().log().confirmLeadership(isCurrent -> {
                    if (isCurrent) {
                        action.accept(coordinator);
                    } else {
                        otherwise.accept(ErrorCode.NOT_COORDINATOR);
                    }
                }),
                otherwise);
    }

    /** Appends a marker through the partition's coordinator, which has to see it. False if that is not ready. */
    public boolean onMarker(int partition, Marker marker, BooleanSupplier append) {
        return runtime.availableAt(partition)
                .filter(coordinator -> coordinator.onMarker(marker, append))
                .isPresent();
    }

    /** Like {@link #with}, for the requests of members. The empty id is only good for keeping offsets. */
    public void withMembers(String groupId, Consumer<GroupCoordinator> action, Consumer<ErrorCode> otherwise) {
        if (groupId.isEmpty()) {
            otherwise.accept(ErrorCode.INVALID_GROUP_ID);
        } else {
            with(groupId, action, otherwise);
        }
    }

    /** Empty while any are still being loaded, since the list would be incomplete. */
    public Optional<List<ListedGroup>> list() {
        return runtime.availableUnlessLoading()
                .map(all -> all.stream().flatMap(GroupCoordinator::list).toList());
    }

    /** Of the groups whose coordinators are here and ready. */
    public List<GroupSnapshot> snapshots() {
        return runtime.available().stream()
                .flatMap(coordinator -> coordinator.groups().stream())
                .map(Group::snapshot)
                .toList();
    }

    private GroupCoordinator newCoordinator(CoordinatorPartition partition) {
        return new GroupCoordinator(partition, config, host, eviction, matcher, rebalances, ticker::keepTicking);
    }

    /** A pause counts in full here, since a successor's time has gone on. */
    private void checkTouch(long lastCheckMillis) {
        long nowMillis = host.monotonicMillis();
        runtime.all().forEach(coordinator -> coordinator.checkTouch(nowMillis - lastCheckMillis));
        host.schedule(() -> checkTouch(nowMillis), TOUCH_CHECK_MILLIS);
    }

    private void expire() {
        new OffsetExpiry(replicas, host, config).run(runtime.available());
        host.schedule(this::expire, config.expiryInterval().toMillis());
    }
}
