package io.tideline.client;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of a consumer. A value that cannot work, alone or with the others, gets an
 * {@link IllegalArgumentException} from its setter or from {@link #build()}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class ConsumerBuilder<K, V> {
    private static final int MAX_FETCH_BYTES = 64 << 20;

    private final Tideline tideline;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private @Nullable String group;
    private @Nullable String rack;
    private List<Assignor> assignors = List.of(Assignor.RANGE);
    private RebalanceListener listener = new RebalanceListener() {};
    private Isolation isolation = Isolation.COMMITTED;
    private OffsetReset reset = OffsetReset.EARLIEST;
    private @Nullable Duration autoCommitInterval = Duration.ofSeconds(5);
    private Duration sessionTimeout = Duration.ofSeconds(15);
    private Duration maxPollInterval = Duration.ofMinutes(5);
    private int maxPollRecords = 500;
    private int fetchBytes = 4 << 20;
    private boolean needsGroup;

    ConsumerBuilder(Tideline tideline, Deserializer<K> keys, Deserializer<V> values) {
        this.tideline = tideline;
        this.keys = Objects.requireNonNull(keys, "keys");
        this.values = Objects.requireNonNull(values, "values");
    }

    /** The group to join and to commit to. Without one, a consumer can only assign partitions by hand. */
    public ConsumerBuilder<K, V> group(String id) {
        group = Options.name("A group's id", id);
        return this;
    }

    /**
     * By default {@link Assignor#RANGE}. A group uses one that all its members offer, so to change it, first roll out
     * the new one with the old as a fallback.
     */
    public ConsumerBuilder<K, V> assignor(Assignor preferred, Assignor... fallbacks) {
        assignors = List.copyOf(Stream.concat(Stream.of(preferred), Stream.of(fallbacks))
                .distinct()
                .toList());
        needsGroup = true;
        return this;
    }

    /** What to tell when partitions come and go. */
    public ConsumerBuilder<K, V> onRebalance(RebalanceListener callbacks) {
        listener = Objects.requireNonNull(callbacks, "listener");
        needsGroup = true;
        return this;
    }

    /** By default {@link OffsetReset#EARLIEST}. */
    public ConsumerBuilder<K, V> offsetReset(OffsetReset policy) {
        reset = Objects.requireNonNull(policy, "offsetReset");
        return this;
    }

    /** By default {@link Isolation#COMMITTED}. */
    public ConsumerBuilder<K, V> isolation(Isolation level) {
        isolation = Objects.requireNonNull(level, "isolation");
        return this;
    }

    /** How often to commit what has been polled past, besides before a partition goes. By default 5 s. */
    public ConsumerBuilder<K, V> autoCommit(Duration interval) {
        autoCommitInterval = Options.positive("autoCommit", interval);
        needsGroup = true;
        return this;
    }

    /** Commits nothing but what {@link Consumer#commit} is told to. */
    public ConsumerBuilder<K, V> manualCommit() {
        autoCommitInterval = null;
        return this;
    }

    /** How long the group waits for a member that has died. Heartbeats are sent in the background. By default 15 s. */
    public ConsumerBuilder<K, V> sessionTimeout(Duration timeout) {
        sessionTimeout = Options.positive("sessionTimeout", timeout);
        return this;
    }

    /** How long the work between two polls may take before the consumer leaves its group. By default five minutes. */
    public ConsumerBuilder<K, V> maxPollInterval(Duration interval) {
        maxPollInterval = Options.positive("maxPollInterval", interval);
        return this;
    }

    /** The most that one poll returns. By default 500. */
    public ConsumerBuilder<K, V> maxPollRecords(int count) {
        maxPollRecords = Options.between("maxPollRecords", count, 1, Integer.MAX_VALUE);
        return this;
    }

    /**
     * The most to fetch from a node at once, unless a single batch is larger. Up to twice this is held for each node.
     * By default 4 MiB.
     */
    public ConsumerBuilder<K, V> fetchBytes(int bytes) {
        fetchBytes = Options.between("fetchBytes", bytes, 1, MAX_FETCH_BYTES);
        return this;
    }

    /** Reads from a replica in this rack where the cluster offers one. */
    public ConsumerBuilder<K, V> rack(String name) {
        rack = Options.name("rack", name);
        return this;
    }

    /** Returns at once. The consumer does not connect before its first poll, or commit. */
    public Consumer<K, V> build() {
        Options.require(
                group != null || !needsGroup,
                "assignor, onRebalance and autoCommit have no effect without a group: name one.");
        ConsumerSettings settings = new ConsumerSettings(
                group,
                assignors,
                reset,
                isolation,
                autoCommitInterval,
                sessionTimeout,
                maxPollInterval,
                maxPollRecords,
                fetchBytes,
                rack);
        return tideline.open(() -> new PollingConsumer<>(tideline, settings, keys, values, listener));
    }
}
