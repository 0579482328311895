package io.tideline.metadata.topic;

import io.tideline.protocol.record.BatchRules;
import io.tideline.protocol.record.CompressionType;
import java.time.Instant;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A topic's settings for what producers send, as they apply on one node.
 *
 * @param compression null to store batches as they come
 */
public record AppendRules(
        int maxBatchBytes,
        int maxRecordBytes,
        boolean compacted,
        boolean logAppendTime,
        long maxBeforeMillis,
        long maxAfterMillis,
        @Nullable CompressionType compression,
        int compressionLevel) {
    private static final long YEAR_3000_MILLIS =
            Instant.parse("3000-01-01T00:00:00Z").toEpochMilli();

    static AppendRules of(Function<TopicKey, String> valueOf) {
        String codec = valueOf.apply(TopicKey.COMPRESSION_TYPE);
        return new AppendRules(
                Integer.parseInt(valueOf.apply(TopicKey.MAX_MESSAGE_BYTES)),
                Integer.parseInt(valueOf.apply(TopicKey.MAX_RECORD_BYTES)),
                ValueRule.items(valueOf.apply(TopicKey.CLEANUP_POLICY)).contains("compact"),
                valueOf.apply(TopicKey.TIMESTAMP_TYPE).equals("LogAppendTime"),
                Long.parseLong(valueOf.apply(TopicKey.TIMESTAMP_BEFORE_MS)),
                Long.parseLong(valueOf.apply(TopicKey.TIMESTAMP_AFTER_MS)),
                switch (codec) {
                    case "producer" -> null;
                    case "uncompressed" -> CompressionType.NONE;
                    default -> CompressionType.valueOf(codec.toUpperCase(Locale.ROOT));
                },
                TopicKey.named("compression." + codec + ".level")
                        .map(valueOf)
                        .map(Integer::parseInt)
                        .orElse(0));
    }

    /** A producer's timestamps do not count where the leader's replace them. */
    public BatchRules at(long nowMillis, boolean zstdAllowed) {
        return between(nowMillis, nowMillis, zstdAllowed);
    }

    /** For a node that cannot be sure of the time. It refuses what is wrong by any clock, such as a stamp in microseconds. */
    public BatchRules atAnyTime(boolean zstdAllowed) {
        return between(0, YEAR_3000_MILLIS, zstdAllowed);
    }

    private BatchRules between(long fromMillis, long toMillis, boolean zstdAllowed) {
        return new BatchRules(
                maxBatchBytes,
                maxRecordBytes,
                compacted,
                zstdAllowed,
                logAppendTime ? Long.MIN_VALUE : fromMillis - maxBeforeMillis,
                logAppendTime ? Long.MAX_VALUE : toMillis + Math.min(maxAfterMillis, Long.MAX_VALUE - toMillis));
    }
}
