package io.tideline.metadata.topic;

import static io.tideline.metadata.topic.ValueRule.flag;
import static io.tideline.metadata.topic.ValueRule.gzipLevel;
import static io.tideline.metadata.topic.ValueRule.intBetween;
import static io.tideline.metadata.topic.ValueRule.intFrom;
import static io.tideline.metadata.topic.ValueRule.listOf;
import static io.tideline.metadata.topic.ValueRule.longFrom;
import static io.tideline.metadata.topic.ValueRule.oneOf;
import static io.tideline.metadata.topic.ValueRule.ratio;
import static io.tideline.metadata.topic.ValueRule.replicaList;

import io.tideline.protocol.text.Spelling;
import io.tideline.protocol.version.Feature;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A topic setting's name, default and allowed values. Every name that Kafka 4 has is here, also tuning that changes nothing in
 * Tideline, because Streams, Connect and MirrorMaker set it and give up if it is refused.
 *
 * @param nodeName the setting of a node that gives topics their default; null if there is none
 * @param documentation what it does or, unless it is honoured, why not
 */
public record TopicKey(
        String name,
        @Nullable String nodeName,
        String defaultValue,
        ValueRule rule,
        Support support,
        String documentation) {
    public enum Support {
        HONOURED,
        /** No client can tell what it is set to. */
        TUNING,
        /** It turns on a feature that Tideline lacks, so only its default is taken. */
        REFUSED
    }

    private static final SortedMap<String, TopicKey> BY_NAME = new TreeMap<>();

    private static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);
    private static final String DAY_MS = "86400000";
    private static final String WEEK_MS = "604800000";

    private static final String ALWAYS_SYNCED = "Every write is synced to disk.";
    private static final String NO_TIERS = "It counts only with remote storage.";
    private static final String NO_THROTTLE = "Every replica that is catching up is throttled.";
    private static final String OWN_LAYOUT = "A node manages its own files and indexes.";

    public static final TopicKey CLEANUP_POLICY = honoured(
            "cleanup.policy",
            "log.cleanup.policy",
            "delete",
            listOf("compact", "delete"),
            "Whether old segments are deleted, or the newest record of each key is kept, or both.");
    static final TopicKey MAX_MESSAGE_BYTES = honoured(
            "max.message.bytes",
            "message.max.bytes",
            "1048588",
            intFrom(0),
            "The largest batch that a producer may send, both as it is sent and as it is stored.");
    static final TopicKey MAX_RECORD_BYTES = honoured(
            "max.decompressed.message.bytes",
            "max.decompressed.message.bytes",
            "2147483639",
            intBetween(1, 2_147_483_639),
            "The largest record that a compressed batch may hold. No batch may inflate to over 64 MiB.");
    static final TopicKey TIMESTAMP_TYPE = honoured(
            "message.timestamp.type",
            "log.message.timestamp.type",
            "CreateTime",
            oneOf("CreateTime", "LogAppendTime"),
            "Whether a record's time is the producer's or that of the leader's append.");
    static final TopicKey TIMESTAMP_BEFORE_MS = honoured(
            "message.timestamp.before.max.ms",
            "log.message.timestamp.before.max.ms",
            NO_LIMIT,
            longFrom(0),
            "How far in the past a producer's timestamp may be.");
    static final TopicKey TIMESTAMP_AFTER_MS = honoured(
            "message.timestamp.after.max.ms",
            "log.message.timestamp.after.max.ms",
            "3600000",
            longFrom(0),
            "How far in the future a producer's timestamp may be.");
    static final TopicKey COMPRESSION_TYPE = honoured(
            "compression.type",
            "compression.type",
            "producer",
            oneOf("producer", "uncompressed", "gzip", "snappy", "lz4", "zstd"),
            "The codec that batches are stored in. One that comes in another is recompressed.");
    static final TopicKey GZIP_LEVEL = honoured(
            "compression.gzip.level",
            "compression.gzip.level",
            "-1",
            gzipLevel(),
            "The level for batches that are recompressed with gzip.");
    static final TopicKey LZ4_LEVEL = honoured(
            "compression.lz4.level",
            "compression.lz4.level",
            "9",
            intBetween(1, 17),
            "The level for batches that are recompressed with lz4. As in Kafka, 9 means its fast compressor.");
    static final TopicKey ZSTD_LEVEL = honoured(
            "compression.zstd.level",
            "compression.zstd.level",
            "3",
            intBetween(-131_072, 22),
            "The level for batches that are recompressed with zstd.");
    public static final TopicKey MIN_IN_SYNC_REPLICAS = honoured(
            "min.insync.replicas",
            "min.insync.replicas",
            "1",
            intFrom(1),
            "The fewest replicas that hold a record once it is committed.");
    public static final TopicKey SEGMENT_BYTES = honoured(
            "segment.bytes",
            "log.segment.bytes",
            "1073741824",
            intFrom(1 << 20),
            "The size at which a partition starts a new segment file.");
    static final TopicKey SEGMENT_MS = honoured(
            "segment.ms",
            "log.roll.ms",
            WEEK_MS,
            longFrom(1),
            "The age at which a segment is closed, which is never under a second.");
    static final TopicKey RETENTION_MS = honoured(
            "retention.ms",
            "log.retention.ms",
            WEEK_MS,
            longFrom(-1),
            "The age of a segment's newest record at which it is deleted; -1 for never.");
    static final TopicKey RETENTION_TIMESTAMP_TYPE = honoured(
            "retention.timestamp.type",
            "log.retention.timestamp.type",
            "LogAppendTime",
            oneOf("LogAppendTime", "CreateTime"),
            "Whether retention counts a record's age from its write or, as in Kafka, from its own timestamp.");
    static final TopicKey RETENTION_BYTES = honoured(
            "retention.bytes",
            "log.retention.bytes",
            "-1",
            longFrom(Long.MIN_VALUE),
            "The bytes that a partition keeps as it deletes its oldest segments; -1 for all.");
    static final TopicKey DELETE_RETENTION_MS = honoured(
            "delete.retention.ms",
            "log.cleaner.delete.retention.ms",
            DAY_MS,
            longFrom(0),
            "How long a tombstone stays after its first compaction.");
    static final TopicKey MIN_COMPACTION_LAG_MS = honoured(
            "min.compaction.lag.ms",
            "log.cleaner.min.compaction.lag.ms",
            "0",
            longFrom(0),
            "The age below which a record is not compacted.");
    static final TopicKey MAX_COMPACTION_LAG_MS = honoured(
            "max.compaction.lag.ms",
            "log.cleaner.max.compaction.lag.ms",
            NO_LIMIT,
            longFrom(1),
            "The age at which a record has its partition compacted, however clean that is. It cannot be below the minimum.");
    static final TopicKey MIN_DIRTY_RATIO = honoured(
            "min.cleanable.dirty.ratio",
            "log.cleaner.min.cleanable.ratio",
            "0.5",
            ratio(),
            "The share of uncompacted bytes above which a partition is compacted.");
    static final TopicKey UNCLEAN_ELECTION = honoured(
            "unclean.leader.election.enable",
            "unclean.leader.election.enable",
            "false",
            flag(),
            "Whether a replica that may lack committed records leads when no in-sync one can.");

    static {
        tuning("file.delete.delay.ms", "log.segment.delete.delay.ms", "60000", longFrom(0), OWN_LAYOUT);
        tuning("flush.messages", "log.flush.interval.messages", NO_LIMIT, longFrom(1), ALWAYS_SYNCED);
        tuning("flush.ms", "log.flush.interval.ms", NO_LIMIT, longFrom(0), ALWAYS_SYNCED);
        tuning("follower.replication.throttled.replicas", null, "", replicaList(), NO_THROTTLE);
        tuning("index.interval.bytes", "log.index.interval.bytes", "4096", intFrom(0), OWN_LAYOUT);
        tuning("leader.replication.throttled.replicas", null, "", replicaList(), NO_THROTTLE);
        tuning("local.retention.bytes", "log.local.retention.bytes", "-2", longFrom(-2), NO_TIERS);
        tuning("local.retention.ms", "log.local.retention.ms", "-2", longFrom(-2), NO_TIERS);
        tuning("preallocate", "log.preallocate", "false", flag(), OWN_LAYOUT);
        tuning("remote.copy.lag.bytes", "log.remote.copy.lag.bytes", "-1", longFrom(-1), NO_TIERS);
        tuning("remote.copy.lag.ms", "log.remote.copy.lag.ms", "0", longFrom(-1), NO_TIERS);
        tuning("remote.log.copy.disable", null, "false", flag(), NO_TIERS);
        tuning("remote.log.delete.on.disable", null, "false", flag(), NO_TIERS);
        tuning("segment.index.bytes", "log.index.size.max.bytes", "10485760", intFrom(4), OWN_LAYOUT);
        tuning("segment.jitter.ms", "log.roll.jitter.ms", "0", longFrom(0), OWN_LAYOUT);
        refused("errors.deadletterqueue.group.enable", "Tideline has no share groups.");
        refused("remote.storage.enable", "Tideline has no remote storage.");
    }

    /** In order of name. */
    public static Collection<TopicKey> all() {
        return Collections.unmodifiableCollection(BY_NAME.values());
    }

    public static Optional<TopicKey> named(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    /** The one whose default a node's setting of this name gives. */
    public static Optional<TopicKey> withNodeName(String nodeName) {
        return all().stream().filter(key -> nodeName.equals(key.nodeName)).findAny();
    }

    /** The setting that was most likely meant by a name that is not one. */
    static TopicKey nearest(String name) {
        String start = name.substring(0, Math.min(name.length(), 64));
        return withNodeName(name)
                .orElseGet(
                        () -> Collections.min(all(), Comparator.comparingInt(key -> Spelling.edits(start, key.name))));
    }

    /** Whether the controller and the leaders must agree on it, so that its default cannot differ between nodes. */
    public boolean isClusterWide() {
        return equals(MIN_IN_SYNC_REPLICAS) || equals(UNCLEAN_ELECTION);
    }

    /** As DescribeConfigs shows it. */
    public String description() {
        return switch (support) {
            case HONOURED -> documentation;
            case TUNING -> "No effect. " + documentation;
            case REFUSED -> "It cannot be turned on. " + documentation;
        };
    }

    /** What a cluster must have before a topic sets this, since an older node would ignore it. */
    Optional<Feature> feature() {
        return equals(RETENTION_TIMESTAMP_TYPE) ? Optional.of(Feature.RETENTION_TIMESTAMP_TYPE) : Optional.empty();
    }

    private static TopicKey honoured(
            String name, String nodeName, String defaultValue, ValueRule rule, String meaning) {
        return define(new TopicKey(name, nodeName, defaultValue, rule, Support.HONOURED, meaning));
    }

    private static void tuning(
            String name, @Nullable String nodeName, String defaultValue, ValueRule rule, String reason) {
        define(new TopicKey(name, nodeName, defaultValue, rule, Support.TUNING, reason));
    }

    private static void refused(String name, String reason) {
        define(new TopicKey(name, null, "false", flag(), Support.REFUSED, reason));
    }

    private static TopicKey define(TopicKey key) {
        BY_NAME.put(key.name, key);
        return key;
    }
}
