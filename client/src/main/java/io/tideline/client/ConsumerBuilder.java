package io.tideline.client;

import io.tideline.client.internal.Durations;
import io.tideline.client.internal.consumer.ConsumerSettings;
import io.tideline.client.internal.consumer.PollingConsumer;
import io.tideline.protocol.ArgumentChecks;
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
    private static final Duration CLASSIC_SESSION = Duration.ofSeconds(15);

    /** The default of {@code group.consumer.session.timeout.ms}. The protocol does not tell a member the real one. */
    private static final Duration CONSUMER_SESSION = Duration.ofSeconds(45);

    private final Tideline tideline;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private @Nullable String group;
    private @Nullable String rack;
    private GroupProtocol protocol = GroupProtocol.CLASSIC;
    private @Nullable String instanceId;
    private @Nullable List<Assignor> assignors;
    private @Nullable String serverAssignor;
    private RebalanceListener listener = new RebalanceListener() {};
    private Isolation isolation = Isolation.COMMITTED;
    private OffsetReset reset = OffsetReset.EARLIEST;
    private @Nullable Duration autoCommitInterval = Duration.ofSeconds(5);
    private @Nullable Duration sessionTimeout;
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
        group = ArgumentChecks.name("A group's id", id);
        return this;
    }

    /** By default {@link GroupProtocol#CLASSIC}. */
    public ConsumerBuilder<K, V> groupProtocol(GroupProtocol choice) {
        protocol = Objects.requireNonNull(choice, "groupProtocol");
        needsGroup = true;
        return this;
    }

    /**
     * Makes the member static. Its partitions wait for it for a session after it has closed, and the next consumer with
     * this id takes them over with no rebalance. {@link Consumer#unsubscribe()} leaves for good.
     *
     * @param id the same after a restart, and different for each member of the group that runs at one time
     */
    public ConsumerBuilder<K, V> instanceId(String id) {
        instanceId = ArgumentChecks.name("An instance id", id);
        needsGroup = true;
        return this;
    }

    /**
     * For {@link GroupProtocol#CONSUMER}: the assignor to ask the cluster for, such as {@code uniform} or {@code range}. By
     * default the cluster chooses.
     */
    public ConsumerBuilder<K, V> serverAssignor(String name) {
        serverAssignor = ArgumentChecks.name("serverAssignor", name);
        needsGroup = true;
        return this;
    }

    /**
     * For the classic protocol. By default {@link Assignor#RANGE}. A group uses one that all its members offer, so to
     * change it, first roll out the new one with the old as a fallback.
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
        autoCommitInterval = Durations.positive("autoCommit", interval);
        needsGroup = true;
        return this;
    }

    /** Commits nothing but what {@link Consumer#commit} is told to. */
    public ConsumerBuilder<K, V> manualCommit() {
        autoCommitInterval = null;
        return this;
    }

    /**
     * For the classic protocol: how long the group waits for a member that has died. Heartbeats are sent in the
     * background. By default 15 s.
     */
    public ConsumerBuilder<K, V> sessionTimeout(Duration timeout) {
        sessionTimeout = Durations.positive("sessionTimeout", timeout);
        return this;
    }

    /** How long the work between two polls may take before the consumer leaves its group. By default five minutes. */
    public ConsumerBuilder<K, V> maxPollInterval(Duration interval) {
        maxPollInterval = Durations.positive("maxPollInterval", interval);
        return this;
    }

    /** The most that one poll returns. By default 500. */
    public ConsumerBuilder<K, V> maxPollRecords(int count) {
        maxPollRecords = ArgumentChecks.between("maxPollRecords", count, 1, Integer.MAX_VALUE);
        return this;
    }

    /**
     * The most to fetch from a node at once, unless a single batch is larger. Up to twice this is held for each node.
     * By default 4 MiB.
     */
    public ConsumerBuilder<K, V> fetchBytes(int bytes) {
        fetchBytes = ArgumentChecks.between("fetchBytes", bytes, 1, MAX_FETCH_BYTES);
        return this;
    }

    /** Reads from a replica in this rack where the cluster offers one. */
    public ConsumerBuilder<K, V> rack(String name) {
        rack = ArgumentChecks.name("rack", name);
        return this;
    }

    /** Returns at once. The consumer does not connect before its first poll, or commit. */
    public Consumer<K, V> build() {
        ArgumentChecks.require(
                group != null || !needsGroup,
                "groupProtocol, instanceId, assignors, onRebalance and autoCommit have no effect without a group: name one.");
        boolean isClassic = protocol == GroupProtocol.CLASSIC;
        ArgumentChecks.require(
                isClassic || assignors == null,
                "With GroupProtocol.CONSUMER the cluster assigns: use serverAssignor in place of assignor.");
        ArgumentChecks.require(
                isClassic || sessionTimeout == null,
                "With GroupProtocol.CONSUMER the cluster's group.consumer.session.timeout.ms applies: drop sessionTimeout.");
        ArgumentChecks.require(
                !isClassic || serverAssignor == null,
                "serverAssignor needs GroupProtocol.CONSUMER: in the classic protocol, use assignor.");
        ConsumerSettings settings = new ConsumerSettings(
                group,
                protocol,
                instanceId,
                Objects.requireNonNullElse(assignors, List.of(Assignor.RANGE)),
                serverAssignor,
                reset,
                isolation,
                autoCommitInterval,
                Objects.requireNonNullElse(sessionTimeout, isClassic ? CLASSIC_SESSION : CONSUMER_SESSION),
                maxPollInterval,
                maxPollRecords,
                fetchBytes,
                rack);
        return tideline.open(
                () -> new PollingConsumer<>(tideline.context(), tideline.settings(), settings, keys, values, listener));
    }
}
