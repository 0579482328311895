package io.tideline.coordinator.group;

import io.tideline.coordinator.group.state.EvictionRecords;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.group.state.GroupRecords;
import io.tideline.coordinator.group.state.StoredGroup;
import io.tideline.coordinator.offsets.OffsetRecords;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorRecord;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.text.UserText;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The groups of one coordinator that are in its log and not in its memory. No request for one is served until a replay of
 * the log has brought the group back. One replay runs at a time, for a lookup or for expiry. Owned by the shard's loop.
 */
final class EvictedGroups {
    /** Longer than a client waits before it retries, so that it finds the group that was reloaded for it. */
    static final long RELOADED_STAY_MILLIS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(EvictedGroups.class);
    private static final int MAX_ABSENT = 2 * ReloadQueue.MAX_GROUPS;
    private static final long REPLAY_BUDGET_BYTES = 64 << 10;

    private final CoordinatorPartition partition;
    private final CoordinatorContext host;
    private final EvictedGroupExpiry expiry;
    private final GroupTable table;
    private final Runnable onTimersSet;
    private final int filterBytes;

    /** The groups whose eviction is appended. They keep their memory until it has committed. */
    private final Set<String> leaving = new HashSet<>();

    private final ReloadQueue wanted;

    /** The latest ids that the filter has and the log does not. */
    private final Set<String> absent = new LinkedHashSet<>();

    private final Set<String> justReloaded = new HashSet<>();
    private EvictedIds ids;
    private long leavingBytes;
    private boolean isReplaying;
    private boolean wantsExpiry;
    private boolean lastReplayWasExpiry;

    EvictedGroups(
            CoordinatorPartition partition,
            CoordinatorContext host,
            GroupConfig config,
            GroupTable table,
            Runnable onTimersSet) {
        this.partition = partition;
        this.host = host;
        this.expiry = new EvictedGroupExpiry(partition, host, table, config);
        this.table = table;
        this.wanted = new ReloadQueue(host);
        this.onTimersSet = onTimersSet;
        int partitions = host.image()
                .topic(InternalTopic.OFFSETS.topicName())
                .orElseThrow()
                .partitions()
                .size();
        // At most a 64th on top of the groups' memory, on a node that leads every partition.
        this.filterBytes = (int) Math.max(1, Math.min(config.memoryBytes() / 64 / partitions, 1 << 20));
        this.ids = emptyIds();
    }

    EvictedIds emptyIds() {
        return new EvictedIds(filterBytes);
    }

    /** Takes the result of a replay that has reached the high watermark. */
    void adopt(EvictedIds inLog) {
        ids = inLog;
    }

    /** Whether a request for this group can be served now. If not, the group is on its way back. */
    boolean admit(String groupId) {
        boolean isReady = table.find(groupId) != null
                ? !leaving.contains(groupId)
                : !ids.mayContain(groupId) || absent.contains(groupId);
        if (!isReady) {
            wanted.add(groupId);
            replaySoon();
        }
        return isReady;
    }

    /** Runs {@code then} when {@link #admit} is true, or when a request should wait no longer for that. */
    void awaitReload(String groupId, Runnable then) {
        if (admit(groupId)) {
            then.run();
        } else {
            wanted.await(groupId, then);
        }
    }

    void releaseWaitingRequests() {
        wanted.releaseAll();
    }

    /** The heap that will still be in use once the pending evictions have committed. */
    long remainingBytes() {
        return partition.account().bytes() - leavingBytes;
    }

    /** The groups in memory that are not being evicted. */
    Stream<Group> remaining() {
        return table.all().filter(group -> !leaving.contains(group.id()));
    }

    /** A group without offsets is deleted. One with offsets needs a record that every node understands. */
    boolean mayEvict(Group group) {
        return group.isIdle()
                && !justReloaded.contains(group.id())
                && (group.isAbandoned() || host.clusterVersion().has(Feature.GROUP_EVICTION));
    }

    /** Evicts one of the {@link #remaining} groups, and returns whether that was appended. */
    boolean evict(Group group) {
        Invariant.check(mayEvict(group), "a group in use was evicted");
        long position = partition.log().position();
        long bytes = group.sizeBytes();
        Runnable onCommitted = () -> {
            leaving.remove(group.id());
            leavingBytes -= bytes;
            replaySoon();
        };
        if (group.isAbandoned()) {
            table.delete(group, onCommitted, error -> {});
        } else {
            moveToLog(group, onCommitted);
        }
        if (partition.log().position() == position) {
            return false;
        }
        leaving.add(group.id());
        leavingBytes += bytes;
        return true;
    }

    /** Starts to delete the groups that have been evicted for the whole retention, if there may be any. */
    void expire() {
        if (ids.oldestMillis().stream().anyMatch(expiry::isDue)) {
            wantsExpiry = true;
            replaySoon();
        }
    }

    private void moveToLog(Group group, Runnable onCommitted) {
        // Otherwise the reload would bring departed members back.
        group.classic().storeEmptinessIfUnstored();
        long nowMillis = host.nowMillis();
        Runnable forget = () -> {
            table.forget(group);
            absent.remove(group.id());
            ids.add(group.id(), nowMillis);
            onCommitted.run();
        };
        writeEviction(group.id(), nowMillis, forget);
    }

    private void writeEviction(String groupId, long nowMillis, Runnable onCommitted) {
        CoordinatorRecord eviction =
                EvictionRecords.of(groupId, new EvictionRecords.Stored(nowMillis, false), host.clusterVersion());
        partition.log().write(List.of(eviction), onCommitted, outcome -> {});
    }

    private List<String> toLookUp() {
        return wanted.ready().filter(id -> !leaving.contains(id)).toList();
    }

    private void replaySoon() {
        if (!isReplaying && (wantsExpiry || !toLookUp().isEmpty())) {
            isReplaying = true;
            // Deferred, so that one replay serves all the groups of a request.
            host.schedule(this::replay, 0);
        }
    }

    /** Lookups and expiry take turns. */
    private void replay() {
        List<String> groupIds = toLookUp();
        lastReplayWasExpiry = wantsExpiry && (groupIds.isEmpty() || !lastReplayWasExpiry);
        if (lastReplayWasExpiry) {
            wantsExpiry = false;
            EvictedIds inLog = emptyIds();
            expiry.run(REPLAY_BUDGET_BYTES, inLog, () -> adopt(inLog), hasMore -> {
                wantsExpiry |= hasMore;
                onReplayed();
            });
        } else {
            partition.replay(new EvictedGroupLookup(groupIds, REPLAY_BUDGET_BYTES, answers -> {
                answers.forEach(this::onLookedUp);
                onReplayed();
            }));
        }
    }

    private void onReplayed() {
        isReplaying = false;
        onTimersSet.run();
        replaySoon();
    }

    private void onLookedUp(String groupId, EvictedGroupLookup.Found found) {
        if (table.find(groupId) == null) {
            if (found.eviction == null) {
                absent.add(groupId);
                if (absent.size() > MAX_ABSENT) {
                    absent.remove(absent.iterator().next());
                }
            } else if (!reload(groupId, found, found.eviction)) {
                LOG.warn(
                        "Cannot reload the evicted group {} yet, for lack of memory or because {} takes no writes",
                        UserText.quote(groupId),
                        partition.leader().log().name());
                // A group that a client is asking for must not expire.
                writeEviction(groupId, host.nowMillis(), () -> {});
                wanted.postpone(groupId, this::replaySoon);
                return;
            }
        }
        wanted.done(groupId);
    }

    /**
     * Writes the group's records again, since a loader drops those before the eviction. Whatever the group writes next
     * follows them in the log, so it need not wait for their commit. Returns false if there is no room, or the write is refused.
     */
    private boolean reload(String groupId, EvictedGroupLookup.Found found, EvictionRecords.Stored eviction) {
        ClusterVersion version = host.clusterVersion();
        StoredGroup metadata = found.metadata;
        List<CoordinatorRecord> records = new ArrayList<>();
        records.add(EvictionRecords.of(groupId, new EvictionRecords.Stored(eviction.evictedMillis(), true), version));
        found.offsets.forEach((named, offset) -> records.add(OffsetRecords.of(groupId, named, offset, version)));
        if (metadata != null) {
            records.add(
                    found.speaksConsumerProtocol
                            ? GroupRecords.ofConsumerGroup(groupId, metadata, version)
                            : GroupRecords.ofGroup(groupId, metadata, version));
        }
        records.add(EvictionRecords.of(groupId, null, version));
        if (!table.makeRoomFor(found.offsetBytes, found.reserve())
                || !partition.log().write(records, () -> {}, outcome -> {})) {
            return false;
        }
        Group group = table.keep(groupId);
        group.offsets().load(found.offsets);
        if (metadata != null) {
            group.load(metadata);
        }
        if (found.speaksConsumerProtocol) {
            group.consumers().load(List.of());
        }
        justReloaded.add(groupId);
        host.schedule(() -> justReloaded.remove(groupId), RELOADED_STAY_MILLIS);
        LOG.info("Reloaded the evicted group {} with its {} offsets", UserText.quote(groupId), found.offsets.size());
        return true;
    }
}
