package io.tideline.coordinator.memory;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.replication.Leader;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heap that a node's coordinators of one internal topic share. A partition is the node's <em>own</em> if the node
 * is its preferred leader, and <em>inherited</em> otherwise. If the topic is replicated, the partitions of one
 * preferred leader may take half of the share, wherever they are led. So a node has room to take over from any one
 * other node.
 */
public final class HeapShare {
    private static final Logger LOG = LoggerFactory.getLogger(HeapShare.class);
    private static final long REVIEW_MILLIS = 500;
    private static final int REVIEWS_BETWEEN_ERRORS = 120;

    final String contents;
    final ObjLongConsumer<Runnable> schedule;
    private final long shareBytes;
    private final List<MemoryAccount> accounts = new ArrayList<>();

    /** By partition. */
    private List<Integer> preferredLeaders = List.of();

    private boolean isReplicated;
    private int nodeId = PartitionMetadata.NO_LEADER;
    private int reviewsUntilNextError;
    private Consumer<MemoryAccount> onCrowding = any -> {};

    /** For the gauges, which other threads read. */
    private volatile long reviewedBytes;

    private volatile long reviewedLimitBytes;
    private volatile long reviewedWaiting;

    /**
     * @param contents what the coordinators hold, as a plural noun for messages
     * @param schedule runs a task after so many milliseconds
     */
    public HeapShare(
            String contents,
            long shareBytes,
            ObjLongConsumer<Runnable> schedule,
            String meterPrefix,
            MeterRegistry meters) {
        this.contents = contents;
        this.shareBytes = shareBytes;
        this.schedule = schedule;
        this.reviewedLimitBytes = shareBytes;
        Gauge.builder(meterPrefix + ".memory", () -> reviewedBytes)
                .description("Heap that this node's " + contents + " take")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder(meterPrefix + ".memory.limit", () -> reviewedLimitBytes)
                .description("Heap that this node's " + contents + " may take, for the partitions that it leads now")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder(meterPrefix + ".waiting.partitions", () -> reviewedWaiting)
                .description("Inherited partitions whose " + contents + " this node has no memory to load")
                .register(meters);
        schedule.accept(this::review, REVIEW_MILLIS);
    }

    /** Call it after the replicas have applied new metadata, and before {@link #open}. */
    public void onMetadata(Topic topic) {
        accounts.removeIf(account -> account.leader.hasEnded());
        List<Integer> preferred =
                topic.partitions().stream().map(PartitionMetadata::preferred).toList();
        boolean replicated = topic.partitions().stream()
                .anyMatch(partition -> partition.target().size() > 1);
        if (!preferred.equals(preferredLeaders) || replicated != isReplicated) {
            preferredLeaders = preferred;
            isReplicated = replicated;
            // The limits may have shrunk below what is already loaded.
            accounts.forEach(MemoryAccount::measure);
        }
    }

    /**
     * Sets a callback that is given one of the node's own accounts, repeatedly, while those keep an inherited partition
     * from loading.
     */
    public void onCrowding(Consumer<MemoryAccount> evict) {
        onCrowding = evict;
    }

    /** Opens the account of a partition that this node has begun to lead. */
    public MemoryAccount open(Topic topic, int partition, Leader leader) {
        nodeId = topic.partitions().get(partition).leader();
        MemoryAccount account = new MemoryAccount(this, partition, leader);
        accounts.add(account);
        return account;
    }

    boolean isOwn(int partition) {
        return preferredLeaders.get(partition) == nodeId;
    }

    /**
     * An inherited partition gets only its proportional part, since its preferred leader must later load what all the
     * stand-ins have admitted.
     */
    MemoryPool pool(boolean own) {
        long inheritedLimitBytes = 0;
        long usedBytes = 0;
        long protectedBytes = 0;
        for (MemoryAccount account : accounts) {
            if (account.isLoaded() && account.isOwn() == own) {
                inheritedLimitBytes += own ? 0 : partOf(account.partition);
                usedBytes += account.bytes();
                protectedBytes += account.protectedBytes();
            }
        }
        return new MemoryPool(
                own,
                own ? ownLimitBytes() : Math.min(ownLimitBytes(), inheritedLimitBytes),
                usedBytes,
                protectedBytes,
                own && usedBytes > ownLimitBytes() && accounts.stream().anyMatch(MemoryAccount::isWaiting));
    }

    boolean hasRoomFor(MemoryAccount account, long moreBytes, MemoryReserve reserve) {
        MemoryPool pool = account.pool();
        long neededBytes = moreBytes + reserve.bytesOf(pool.limitBytes());
        boolean hasRoom = pool.usedBytes() + neededBytes <= pool.refuseAboveBytes()
                && sum(MemoryAccount::bytes) + neededBytes <= nodeLimitBytes();
        if (!hasRoom && reviewsUntilNextError == 0) {
            reviewsUntilNextError = REVIEWS_BETWEEN_ERRORS;
            LOG.error(
                    "The {} in this node's {} partitions take {} of their {} KiB, and what would add to them is refused until idle ones can be evicted. Find what creates so many, or give the node more heap",
                    contents,
                    account.isOwn() ? "own" : "inherited",
                    pool.usedBytes() >> 10,
                    pool.limitBytes() >> 10);
        }
        return hasRoom;
    }

    /** The node's own partitions always load, so inherited ones leave room for those that have not loaded yet. */
    boolean mayLoad(MemoryAccount account, long moreBytes) {
        if (account.isOwn()) {
            return true;
        }
        long loaded = sum(one -> one.isOwn() && one.isLoaded() ? 1 : 0);
        long awaitedBytes = loaded == Collections.frequency(preferredLeaders, nodeId)
                ? 0
                : Math.max(0, ownLimitBytes() - sum(one -> one.isOwn() ? one.bytes() : 0));
        return sum(MemoryAccount::bytes) + moreBytes + awaitedBytes <= shareBytes;
    }

    private long ownLimitBytes() {
        return isReplicated ? shareBytes / 2 : shareBytes;
    }

    private long partOf(int partition) {
        return ownLimitBytes() / Collections.frequency(preferredLeaders, preferredLeaders.get(partition));
    }

    /**
     * A node that has loaded more than its share still needs working room, but that must not grow with every restart.
     */
    private long nodeLimitBytes() {
        long workingBytes = sum(MemoryAccount::baselineBytes) + ownLimitBytes() / 8;
        return Math.max(shareBytes, Math.min(2 * shareBytes, workingBytes));
    }

    private void review() {
        accounts.forEach(account -> account.review(REVIEW_MILLIS));
        if (pool(true).isOverfull()) {
            accounts.forEach(MemoryAccount::lowerBaseline);
        }
        if (pool(true).isCrowding()) {
            accounts.stream()
                    .filter(one -> one.isOwn() && one.isLoaded())
                    .findAny()
                    .ifPresent(onCrowding);
        }
        reviewedBytes = sum(MemoryAccount::bytes);
        reviewedLimitBytes = Math.min(shareBytes, ownLimitBytes() + pool(false).limitBytes());
        reviewedWaiting = sum(account -> account.isWaiting() ? 1 : 0);
        reviewsUntilNextError = Math.max(0, reviewsUntilNextError - 1);
        schedule.accept(this::review, REVIEW_MILLIS);
    }

    private long sum(ToLongFunction<MemoryAccount> amount) {
        return accounts.stream().mapToLong(amount).sum();
    }
}
