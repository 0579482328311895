package io.tideline.broker.config;

import static io.tideline.broker.config.Setting.Default.derived;
import static io.tideline.broker.config.Setting.Default.fixed;
import static io.tideline.broker.config.Setting.Default.unset;

import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The table of every setting. Parsing, DescribeConfigs and the documentation all follow from it. */
final class Settings {
    static final int MAX_FETCH_BYTES = 16 << 20;

    private static final int MAX_REQUEST_BYTES = 100 * 1024 * 1024;
    private static final Map<String, Setting<?>> BY_NAME = new LinkedHashMap<>();

    static final Setting<Integer> NODE_ID = define(
            "node.id",
            SettingSyntax.integer(0, Integer.MAX_VALUE),
            fixed(1),
            "This node's number, unique in the cluster and fixed for the life of its data.");

    static final Setting<Path> LOG_DIRS = define(
            "log.dirs",
            SettingSyntax.FOLDER,
            derived("`tideline-data/server-` and the node id", values -> "tideline-data/server-" + values.get(NODE_ID)),
            "The one folder that holds the node's data. ");

    static final Setting<Map<String, Endpoint>> LISTENERS = define(
            "listeners",
            SettingSyntax.LISTENERS,
            fixed("PLAINTEXT://127.0.0.1:9092"),
            "Where the node accepts clients: NAME://HOST:PORT, with commas between several.");

    static final Setting<Map<String, Endpoint>> ADVERTISED_LISTENERS = define(
            "advertised.listeners",
            SettingSyntax.LISTENERS,
            derived(
                    "as `listeners`",
                    values -> values.get(LISTENERS).entrySet().stream()
                            .map(one -> one.getKey() + "://" + one.getValue())
                            .collect(Collectors.joining(","))),
            "The addresses that each listener's clients are told to use for this node.");

    static final Setting<Map<Integer, Endpoint>> VOTERS = define(
            "controller.quorum.voters",
            SettingSyntax.VOTERS,
            derived(
                    "this node alone",
                    values -> values.get(NODE_ID) + "@" + values.get(Settings.ADVERTISED_PEER_LISTENER)),
            "The ids and peer addresses of the 1, 3 or 5 nodes that found the cluster, and later of those to ask for the controller.");

    static final Setting<String> CLUSTER_ID = define(
            "cluster.id",
            SettingSyntax.CLUSTER_ID,
            unset("not set"),
            "The id of a cluster that exists. The node then joins no other, and never founds one. A sole voter [needs it](voters.md#grow-from-one-node) before another node can join.");

    static final Setting<Endpoint> PEER_LISTENER = define(
            "peer.listener",
            SettingSyntax.ADDRESS,
            derived(
                    "a voter's own entry in the voter list, else the first client port plus 100",
                    ListenerBinding::defaultPeerListener),
            "Where the node accepts others, for replication, heartbeats and controller calls.");

    static final Setting<Endpoint> ADVERTISED_PEER_LISTENER = define(
            "advertised.peer.listener",
            SettingSyntax.ADVERTISED,
            derived("a voter's own entry, else as `peer.listener`", ListenerBinding::defaultAdvertisedPeerListener),
            "Where the others dial it.");

    static final Setting<Endpoint> RAFT_LISTENER = define(
            "raft.listener",
            SettingSyntax.ADDRESS,
            derived(
                    "the peer listener's host, and the first client port plus 200",
                    ListenerBinding::defaultRaftListener),
            "Where a voter accepts others, for the metadata log.");

    static final Setting<Endpoint> ADVERTISED_RAFT_LISTENER = define(
            "advertised.raft.listener",
            SettingSyntax.ADVERTISED,
            derived("as `raft.listener`", ListenerBinding::defaultAdvertisedRaftListener),
            "Where the others dial it.");

    static final Setting<Endpoint> HTTP_LISTENER = define(
            "http.listener",
            SettingSyntax.ADDRESS,
            derived(
                    "`127.0.0.1` and the first client port plus 300",
                    values -> ListenerBinding.aboveClientPort(AddressSyntax.LOOPBACK, 300, values)),
            "Where the console, the metrics and the probes are served.");

    static final Setting<List<String>> HTTP_HOSTS = define(
            "http.allowed.hosts",
            new SettingSyntax<>(SettingType.LIST, AddressSyntax::hosts),
            unset("none"),
            "Names by which browsers may reach the console, beside the node's own addresses.");

    static final Setting<String> RACK = define(
            "broker.rack",
            SettingSyntax.LABEL,
            unset("none"),
            "The rack or zone that the node stands in. A partition's replicas are spread over racks.");

    static final Setting<Boolean> LEADER_REBALANCE = define(
            LiveKey.LEADER_REBALANCE,
            SettingSyntax.BOOLEAN,
            fixed(true),
            "Whether leadership returns to a partition's first replica by itself. The controller's value counts.");

    static final Setting<Boolean> REPLICA_REBALANCE = define(
            LiveKey.REPLICA_REBALANCE,
            SettingSyntax.BOOLEAN,
            fixed(true),
            "Whether a new node is given its share of replicas by itself. The controller's value counts.");

    static final Setting<Duration> UPGRADE_FINALIZE_DELAY = define(
            "upgrade.finalize.delay.ms",
            SettingSyntax.MILLISECONDS,
            fixed(3_600_000),
            "How long every node must have run a new release before the upgrade is finalized. The controller's value counts.");

    static final Setting<Long> CATCH_UP_RATE = define(
            LiveKey.CATCH_UP_RATE,
            SettingSyntax.longFrom(1),
            fixed(50L << 20),
            "The bytes of older records per second that the node sends to all replicas together that are catching up.");

    static final Setting<Integer> NUM_PARTITIONS = define(
            "num.partitions",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(1),
            "Partitions of a topic that is created without a count.");

    static final Setting<Integer> DEFAULT_REPLICATION_FACTOR = define(
            "default.replication.factor",
            SettingSyntax.integer(1, Short.MAX_VALUE),
            unset("3, or the number of nodes if that is smaller"),
            "Replicas of a topic that is created without a count.");

    static final Setting<Boolean> AUTO_CREATE_TOPICS = define(
            "auto.create.topics.enable",
            SettingSyntax.BOOLEAN,
            fixed(true),
            "Whether a client that asks about an unknown topic may thereby create it.");

    static final Setting<Boolean> DELETE_TOPICS = define(
            "delete.topic.enable",
            SettingSyntax.BOOLEAN,
            fixed(true),
            "Whether the node takes requests to delete topics.");
    static final Setting<Duration> CONNECTIONS_MAX_IDLE = define(
            "connections.max.idle.ms",
            SettingSyntax.MILLISECONDS,
            fixed(600_000),
            "How long a client's connection may be idle before it is closed.");

    static final Setting<Duration> REPLICA_LAG_TIME_MAX = define(
            "replica.lag.time.max.ms",
            SettingSyntax.MILLISECONDS,
            fixed(10_000),
            "How long a follower may go without catching up before it leaves the in-sync replicas.");

    static final Setting<Duration> SCRUB_INTERVAL = define(
            "log.scrub.interval.ms",
            SettingSyntax.MILLISECONDS,
            fixed(3_600_000),
            "The rest between two passes of the scrub, which verifies segments at up to 4 MiB a second.");

    static final Setting<Duration> RETENTION_CHECK_INTERVAL = define(
            "log.retention.check.interval.ms",
            SettingSyntax.MILLISECONDS,
            fixed(1_000),
            "The least time between two looks for segments to delete. A look takes a second for each 1,000 replicas.");

    static final Setting<Integer> CLEANER_THREADS = define(
            "log.cleaner.threads",
            SettingSyntax.integer(1, 64),
            fixed(1),
            "How many partitions the node compacts at a time.");

    static final Setting<Integer> CLEANER_BUFFER_BYTES = define(
            "log.cleaner.dedupe.buffer.size",
            SettingSyntax.integer(1 << 20, Integer.MAX_VALUE),
            derived(
                    "the cleaners' [share of the heap](limits.md#the-heap), up to 64 MiB",
                    values -> Long.toString(
                            Math.min(64 << 20, HeapBudgets.ofThisProcess().cleanerBytes()))),
            "The most heap that all cleaners together use for keys. Less means more passes.");

    static final Setting<Duration> CLEANER_BACKOFF = define(
            "log.cleaner.backoff.ms",
            SettingSyntax.MILLISECONDS,
            fixed(5_000),
            "The time between two looks for partitions to compact.");

    static final Setting<Duration> GROUP_MIN_SESSION = define(
            "group.min.session.timeout.ms",
            SettingSyntax.MILLISECONDS,
            fixed(6_000),
            "The shortest session timeout that a group's member may ask for.");

    static final Setting<Duration> GROUP_MAX_SESSION = define(
            "group.max.session.timeout.ms",
            SettingSyntax.MILLISECONDS,
            fixed(1_800_000),
            "The longest session timeout that a group's member may ask for.");

    static final Setting<Integer> GROUP_INITIAL_DELAY = define(
            "group.initial.rebalance.delay.ms",
            SettingSyntax.integer(0, Integer.MAX_VALUE),
            fixed(250),
            "How long an empty group's first member waits for others.");

    static final Setting<Duration> GROUP_CONSUMER_SESSION = define(
            "group.consumer.session.timeout.ms",
            SettingSyntax.MILLISECONDS,
            fixed(45_000),
            "How long a member with `group.protocol=consumer` may be silent before its partitions go to others.");

    static final Setting<Duration> GROUP_CONSUMER_HEARTBEAT = define(
            "group.consumer.heartbeat.interval.ms",
            SettingSyntax.MILLISECONDS,
            fixed(5_000),
            "How often such a member sends a heartbeat, and so how soon it hears of a change.");

    static final Setting<Integer> GROUP_MAX_SIZE = define(
            "group.max.size",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(10_000),
            "The most members of one group.");

    static final Setting<Integer> GROUP_CONSUMER_MAX_SIZE = define(
            "group.consumer.max.size",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            derived("as `group.max.size`", values -> values.get(GROUP_MAX_SIZE).toString()),
            "The same for a group with `group.protocol=consumer`.");
    static final Setting<Integer> OFFSETS_PARTITIONS = define(
            "offsets.topic.num.partitions",
            SettingSyntax.integer(1, TopicLimits.MAX_NEW_PARTITIONS),
            fixed(50),
            "Partitions of __consumer_offsets, if this node is the one to create it.");

    static final Setting<Integer> OFFSETS_REPLICAS = define(
            "offsets.topic.replication.factor",
            SettingSyntax.integer(1, TopicLimits.MAX_REPLICAS),
            unset("3, or the number of nodes if that is smaller"),
            "Replicas of __consumer_offsets, if this node is the one to create it.");

    static final Setting<Integer> TRANSACTION_PARTITIONS = define(
            "transaction.state.log.num.partitions",
            SettingSyntax.integer(1, TopicLimits.MAX_NEW_PARTITIONS),
            fixed(50),
            "Partitions of __transaction_state, if this node is the one to create it.");

    static final Setting<Integer> TRANSACTION_REPLICAS = define(
            "transaction.state.log.replication.factor",
            SettingSyntax.integer(1, TopicLimits.MAX_REPLICAS),
            unset("3, or the number of nodes if that is smaller"),
            "Replicas of __transaction_state, if this node is the one to create it.");

    static final Setting<Integer> TRANSACTION_MIN_ISR = define(
            "transaction.state.log.min.isr",
            SettingSyntax.integer(1, Short.MAX_VALUE),
            unset("as for any topic"),
            "The min.insync.replicas of __transaction_state, up to its replica count, if this node is the one to create it.");
    static final Setting<Integer> TRANSACTION_MAX_TIMEOUT = define(
            "transaction.max.timeout.ms",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(900_000),
            "The longest that a producer may ask to keep a transaction open.");

    static final Setting<Integer> PRODUCER_ID_EXPIRY = define(
            "producer.id.expiration.ms",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(86_400_000),
            "How long a partition remembers an idempotent producer after its last write, and so knows its retries. Keep it above the producers' `delivery.timeout.ms`.");

    static final Setting<Integer> TRANSACTIONAL_ID_EXPIRY = define(
            "transactional.id.expiration.ms",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(604_800_000),
            "How long a transactional id is remembered after its last transaction.");

    static final Setting<Integer> OFFSETS_RETENTION = define(
            "offsets.retention.minutes",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(10_080),
            "How long an idle group keeps an offset even though the records there are deleted.");

    static final Setting<Duration> OFFSETS_CHECK_INTERVAL = define(
            "offsets.retention.check.interval.ms",
            SettingSyntax.MILLISECONDS,
            fixed(600_000),
            "The time between two looks for offsets and groups to expire.");

    static final Setting<Integer> OFFSET_METADATA_MAX = define(
            "offset.metadata.max.bytes",
            SettingSyntax.integer(0, Short.MAX_VALUE),
            fixed(4_096),
            "The most characters of metadata that a committed offset may carry.");

    static final Setting<Integer> SOCKET_REQUEST_MAX_BYTES = define(
            "socket.request.max.bytes",
            SettingSyntax.integer(1, MAX_REQUEST_BYTES),
            fixed(MAX_REQUEST_BYTES),
            "The largest request a client may send. It can be lowered but not raised.");

    static final Setting<Integer> FETCH_MAX_BYTES = define(
            "fetch.max.bytes",
            SettingSyntax.integer(1024, Integer.MAX_VALUE),
            fixed(MAX_FETCH_BYTES),
            "The most that one Fetch brings, its first batch aside. No Fetch brings over 16 MiB, whatever this allows.");
    static final Setting<Integer> MAX_DESCRIBED_PARTITIONS = define(
            "max.request.partition.size.limit",
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(2_000),
            "The most partitions on one page of DescribeTopicPartitions.");
    static final Setting<Integer> MAX_CONNECTIONS = define(
            LiveKey.MAX_CONNECTIONS,
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(20_000),
            "The most connections of clients, on all listeners together. A low limit of open files lowers it, and unless it is set so does a small heap.");

    static final Setting<Integer> MAX_CONNECTIONS_PER_IP = define(
            LiveKey.MAX_CONNECTIONS_PER_IP,
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(5_000),
            "The most of those from one address. Unless it is set, also at most half of them.");

    static final Setting<Map<String, Integer>> MAX_CONNECTIONS_OVERRIDES = define(
            LiveKey.MAX_CONNECTIONS_OVERRIDES,
            SettingSyntax.COUNTS_BY_ADDRESS,
            unset("none"),
            "Addresses that have a limit of their own, such as `10.0.0.7:9000,10.0.0.8:0`.");
    static final Setting<Integer> MAX_CONNECTION_RATE = define(
            LiveKey.MAX_CONNECTION_RATE,
            SettingSyntax.integer(1, Integer.MAX_VALUE),
            fixed(Integer.MAX_VALUE),
            "The most new connections a second. Further ones wait for up to a second, and are otherwise closed.");
    static final Setting<Duration> LOGIN_TIMEOUT = define(
            "login.timeout.ms",
            SettingSyntax.MILLISECONDS,
            fixed(10_000),
            "How long a client may take over TLS and SASL.");

    static final Setting<Duration> REQUEST_RECEIVE_TIMEOUT = define(
            "request.receive.timeout.ms",
            SettingSyntax.MILLISECONDS,
            fixed(30_000),
            "How long a client may take from a request's first byte to its last.");

    static {
        TopicDefaultSettings.all().forEach(setting -> BY_NAME.put(setting.name(), setting));
        SecuritySettings.all().forEach(setting -> BY_NAME.put(setting.name(), setting));
    }

    private Settings() {}

    /** In the order of their definition. */
    static Collection<Setting<?>> all() {
        return Collections.unmodifiableCollection(BY_NAME.values());
    }

    static boolean defines(String key) {
        return BY_NAME.containsKey(key);
    }

    private static <T> Setting<T> define(String name, SettingSyntax<T> syntax, Setting.Default fallback, String doc) {
        Setting<T> setting = new Setting<>(name, syntax, fallback, doc);
        BY_NAME.put(name, setting);
        return setting;
    }
}
