package io.tideline.broker.config;

import io.netty.util.internal.PlatformDependent;
import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.TlsFiles;
import io.tideline.coordinator.group.state.GroupConfig;
import io.tideline.coordinator.transaction.TransactionConfig;
import io.tideline.log.replication.ReplicaConfig;
import io.tideline.log.store.StoreConfig;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.topic.TopicKey;
import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's settings, all checked by the time an instance exists. Immutable. {@link Settings} defines them. */
public final class NodeConfig {
    private final SettingValues values;
    private final List<Listener> listeners;
    private final @Nullable TlsFiles peerTls;
    private final HttpConfig http;
    private final Map<String, String> topicDefaults;

    private final SortedAssignments sorted;
    private final List<String> notices;
    private final Source source;

    /** {@code name} is for messages. */
    private record Source(
            String name,
            Function<ConfigProblems, List<SettingAssignment>> read,
            Map<String, String> environment,
            Supplier<String> machineName) {}

    private NodeConfig(Source source) {
        ConfigProblems problems = new ConfigProblems();
        SortedAssignments sorted = new SortedAssignments(
                EnvironmentSettings.over(source.read().apply(problems), source.environment(), problems), problems);
        SettingValues values = SettingValues.of(sorted.settings, source.name(), source.machineName(), problems);
        AddressRules.check(values, problems);
        checkGroupTimes(values, problems);
        List<Listener> listeners =
                problems.attempt(() -> Listeners.forClients(values, problems)).orElse(List.of());
        Optional<TlsFiles> peerTls =
                problems.attempt(() -> Listeners.forPeers(values)).flatMap(files -> files);
        // Its login and TLS requirements depend on every client listener.
        Optional<HttpConfig> http = problems.attempt(
                        () -> values.get(Settings.LISTENERS).size())
                .filter(count -> count == listeners.size())
                .flatMap(all -> problems.attempt(() -> Listeners.forHttp(values, listeners)));
        Optional<Map<String, String>> topicDefaults =
                problems.attempt(() -> TopicDefaultSettings.of(values, sorted.withoutEffect));
        this.notices = Stream.of(sorted.noticeOfForeignKeys(), EnvironmentSettings.noticeOfKafkas(source.environment()))
                .flatMap(Optional::stream)
                .toList();
        problems.throwIfAny(notices);

        this.source = source;
        this.sorted = sorted;
        this.values = values;
        this.listeners = listeners;
        this.peerTls = peerTls.orElse(null);
        this.http = http.orElseThrow();
        this.topicDefaults = topicDefaults.orElseThrow();
    }

    /**
     * Reads a node's properties file.
     *
     * @throws StartupException if the file cannot be read, or a node could not run as it says
     */
    public static NodeConfig load(Path file) {
        return load(file, Map.of());
    }

    /**
     * Reads the file, if there is one, and over it the variables that begin with {@code TIDELINE_CFG_}.
     *
     * @throws StartupException if the file cannot be read, or a node could not run as they say
     */
    public static NodeConfig load(@Nullable Path file, Map<String, String> environment) {
        return new NodeConfig(new Source(
                file == null ? "the environment" : file.toString(),
                problems -> file == null ? List.of() : NodeFile.parse(NodeFile.read(file), file, problems),
                environment,
                MachineName::get));
    }

    /**
     * Parses {@code text} as if it were the content of {@code file}, to check a file before it is written.
     *
     * @throws StartupException if a node could not run as the text says
     */
    public static NodeConfig parse(String text, Path file) {
        return parse(text, file, MachineName::get);
    }

    static NodeConfig parse(String text, Path file, Supplier<String> machineName) {
        return new NodeConfig(
                new Source(file.toString(), problems -> NodeFile.parse(text, file, problems), Map.of(), machineName));
    }

    /**
     * Takes settings under the same keys as in a file. With none, it describes a single node on loopback.
     *
     * @throws StartupException if a node could not run as they say
     */
    public static NodeConfig of(Map<String, String> settings) {
        Map<String, String> copy = new LinkedHashMap<>(settings);
        return suppliedBy(() -> copy);
    }

    /** Like {@link #of}, for settings that may have changed by the next {@link #reread}. */
    public static NodeConfig suppliedBy(Supplier<Map<String, String>> settings) {
        String source = "the node's settings";
        return new NodeConfig(new Source(
                source,
                problems -> settings.get().entrySet().stream()
                        .map(entry -> new SettingAssignment(
                                entry.getKey(), entry.getValue().strip(), source))
                        .toList(),
                Map.of(),
                MachineName::get));
    }

    /**
     * Reads the settings again, as a restart would.
     *
     * @throws StartupException if a node could not run with them
     */
    public NodeConfig reread() {
        return new NodeConfig(source);
    }

    public int nodeId() {
        return values.get(Settings.NODE_ID);
    }

    /** Possibly relative to the working directory. */
    public Path dataFolder() {
        return values.get(Settings.LOG_DIRS);
    }

    /** At least one. */
    public List<Listener> listeners() {
        return listeners;
    }

    /** Where the first listener is bound. */
    public Endpoint clientListener() {
        return listeners.get(0).bound();
    }

    /** The advertised address of the first listener. */
    public Endpoint advertisedListener() {
        return listeners.get(0).advertised();
    }

    public Endpoint peerListener() {
        return ListenerBinding.of(Settings.PEER_LISTENER, values);
    }

    public Endpoint advertisedPeerListener() {
        return values.get(Settings.ADVERTISED_PEER_LISTENER);
    }

    public Endpoint raftListener() {
        return ListenerBinding.of(Settings.RAFT_LISTENER, values);
    }

    public Endpoint advertisedRaftListener() {
        return values.get(Settings.ADVERTISED_RAFT_LISTENER);
    }

    public Endpoint httpListener() {
        return http.bound();
    }

    public HttpConfig http() {
        return http;
    }

    /** Empty if connections between nodes are not encrypted. */
    public Optional<TlsFiles> peerTls() {
        return Optional.ofNullable(peerTls);
    }

    public AccessConfig access() {
        return new AccessConfig(
                values.isSet(SecuritySettings.AUTHORIZER) || listeners.stream().anyMatch(Listener::tellsClientsApart),
                values.find(SecuritySettings.SUPER_USERS).orElse(Set.of()),
                values.get(SecuritySettings.OPEN_BY_DEFAULT),
                values.find(SecuritySettings.BOOTSTRAP_CREDENTIALS).orElse(Map.of()));
    }

    /** The keys of Kafka's that were set and have no effect here. */
    public List<String> ignoredKeys() {
        return List.copyOf(sorted.withoutEffect.keySet());
    }

    /** Warnings for the log, about keys and variables that are not a node's settings. */
    public List<String> notices() {
        return notices;
    }

    /** The voters' peer addresses, in order of node id. */
    public Map<Integer, Endpoint> voters() {
        return values.get(Settings.VOTERS);
    }

    /** Empty unless the settings name the cluster. */
    public Optional<String> clusterId() {
        return values.find(Settings.CLUSTER_ID);
    }

    public int numPartitions() {
        return values.get(Settings.NUM_PARTITIONS);
    }

    /** Empty where the size of the cluster decides. */
    public OptionalInt defaultReplicationFactor() {
        return optional(Settings.DEFAULT_REPLICATION_FACTOR);
    }

    /** Empty where each topic's replica count decides. */
    public OptionalInt minInSyncReplicas() {
        return Stream.ofNullable(topicDefaults.get("min.insync.replicas"))
                .mapToInt(Integer::parseInt)
                .findAny();
    }

    /** The empty string if the node has no rack. */
    public String rack() {
        return values.find(Settings.RACK).orElse("");
    }

    public ControllerSettings switches() {
        Map<String, String> clusterWide = new HashMap<>(topicDefaults);
        clusterWide
                .keySet()
                .removeIf(name -> !TopicKey.named(name).orElseThrow().isClusterWide());
        return new ControllerSettings(
                values.get(Settings.LEADER_REBALANCE), values.get(Settings.REPLICA_REBALANCE), Map.copyOf(clusterWide));
    }

    public Duration upgradeFinalizeDelay() {
        return values.get(Settings.UPGRADE_FINALIZE_DELAY);
    }

    /** In bytes per second. */
    public long catchUpRate() {
        return values.get(Settings.CATCH_UP_RATE);
    }

    public boolean autoCreateTopics() {
        return values.get(Settings.AUTO_CREATE_TOPICS);
    }

    public boolean deletesTopics() {
        return values.get(Settings.DELETE_TOPICS);
    }

    public int maxFetchBytes() {
        return Math.min(Settings.MAX_FETCH_BYTES, values.get(Settings.FETCH_MAX_BYTES));
    }

    public int maxDescribedPartitions() {
        return values.get(Settings.MAX_DESCRIBED_PARTITIONS);
    }

    public ListenerLimits listenerLimits() {
        // The rest of the direct memory is for recent batches, replication and the disk.
        long memoryBytes = Math.min(
                PlatformDependent.maxDirectMemory() / 4, Runtime.getRuntime().maxMemory() / 2);
        return new ListenerLimits(
                values.get(Settings.SOCKET_REQUEST_MAX_BYTES),
                values.get(Settings.CONNECTIONS_MAX_IDLE),
                values.get(Settings.LOGIN_TIMEOUT),
                values.get(Settings.REQUEST_RECEIVE_TIMEOUT),
                new ConnectionLimits(
                        asked(Settings.MAX_CONNECTIONS),
                        asked(Settings.MAX_CONNECTIONS_PER_IP),
                        values.find(Settings.MAX_CONNECTIONS_OVERRIDES).orElse(Map.of()),
                        values.get(Settings.MAX_CONNECTION_RATE),
                        DescriptorBudget.ofThisProcess(),
                        heap().connectionBytes(),
                        listeners.stream().anyMatch(listener -> listener.tls() != null)),
                memoryBytes,
                heap().requestBytes());
    }

    public HeapBudgets heap() {
        return HeapBudgets.ofThisProcess();
    }

    public StoreConfig store() {
        return StoreConfig.DEFAULT.withHeap(heap().tailBytes(), heap().producerBytes());
    }

    public ReplicaConfig replicas() {
        return new ReplicaConfig(
                nodeId(),
                values.get(Settings.REPLICA_LAG_TIME_MAX),
                values.get(Settings.SCRUB_INTERVAL),
                values.get(Settings.RETENTION_CHECK_INTERVAL),
                values.get(Settings.CLEANER_BACKOFF),
                values.get(Settings.CLEANER_BUFFER_BYTES),
                Duration.ofMillis(values.get(Settings.PRODUCER_ID_EXPIRY)));
    }

    public GroupConfig groups() {
        return new GroupConfig(
                values.get(Settings.GROUP_MIN_SESSION),
                values.get(Settings.GROUP_MAX_SESSION),
                Duration.ofMillis(values.get(Settings.GROUP_INITIAL_DELAY)),
                values.get(Settings.GROUP_CONSUMER_SESSION),
                values.get(Settings.GROUP_CONSUMER_HEARTBEAT),
                values.get(Settings.GROUP_MAX_SIZE),
                values.get(Settings.GROUP_CONSUMER_MAX_SIZE),
                values.get(Settings.OFFSET_METADATA_MAX),
                heap().groupBytes(),
                Duration.ofMinutes(values.get(Settings.OFFSETS_RETENTION)),
                values.get(Settings.OFFSETS_CHECK_INTERVAL));
    }

    public int offsetsTopicPartitions() {
        return values.get(Settings.OFFSETS_PARTITIONS);
    }

    /** Empty where the size of the cluster decides. */
    public OptionalInt offsetsTopicReplicas() {
        return optional(Settings.OFFSETS_REPLICAS);
    }

    public TransactionConfig transactions() {
        return new TransactionConfig(
                Duration.ofMillis(values.get(Settings.TRANSACTION_MAX_TIMEOUT)),
                Duration.ofMillis(values.get(Settings.TRANSACTIONAL_ID_EXPIRY)),
                heap().transactionBytes());
    }

    public int transactionTopicPartitions() {
        return values.get(Settings.TRANSACTION_PARTITIONS);
    }

    /** Empty where the size of the cluster decides. */
    public OptionalInt transactionTopicReplicas() {
        return optional(Settings.TRANSACTION_REPLICAS);
    }

    public OptionalInt transactionTopicMinInSyncReplicas() {
        return optional(Settings.TRANSACTION_MIN_ISR);
    }

    public int cleanerThreads() {
        return values.get(Settings.CLEANER_THREADS);
    }

    /** This node's defaults for topic settings, by the topic-level names. */
    public Map<String, String> topicDefaults() {
        return topicDefaults;
    }

    public NodeDescription description() {
        return new NodeDescription(this, values, sorted);
    }

    private static void checkGroupTimes(SettingValues values, ConfigProblems problems) {
        problems.check(() -> {
            if (values.get(Settings.GROUP_MIN_SESSION).compareTo(values.get(Settings.GROUP_MAX_SESSION)) > 0) {
                throw values.refuse(
                        Settings.GROUP_MIN_SESSION,
                        "it is above 'group.max.session.timeout.ms', so lower it or raise that");
            }
        });
        problems.check(() -> {
            if (values.get(Settings.GROUP_CONSUMER_HEARTBEAT).compareTo(values.get(Settings.GROUP_CONSUMER_SESSION))
                    >= 0) {
                throw values.refuse(
                        Settings.GROUP_CONSUMER_HEARTBEAT,
                        "it is not below 'group.consumer.session.timeout.ms', so lower it or raise that");
            }
        });
    }

    private ConnectionLimits.Asked asked(Setting<Integer> setting) {
        return new ConnectionLimits.Asked(values.get(setting), values.isSet(setting));
    }

    private OptionalInt optional(Setting<Integer> setting) {
        return values.find(setting).map(OptionalInt::of).orElse(OptionalInt.empty());
    }
}
