package io.tideline.log.replication;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.segment.Segment;
import io.tideline.log.store.ReplicaLog;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what retention deletes under this node's leaders, and logs it by topic at most once a minute. */
final class RetentionReport {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionReport.class);
    private static final long FIRST_DELAY_MILLIS = 1_000;
    private static final long INTERVAL_MILLIS = 60_000;
    private static final int MAX_LINES = 20;

    enum Cause {
        AGE("they were older than retention.ms"),
        SIZE("their partitions were larger than retention.bytes");

        private final String text;

        Cause(String text) {
            this.text = text;
        }
    }

    private record Subject(String topic, Cause cause) {}

    private record Amount(long offsets, long bytes) {
        Amount plus(Amount other) {
            return new Amount(offsets + other.offsets, bytes + other.bytes);
        }
    }

    private final ReplicationContext context;
    private final Map<Cause, Counter> offsets = new EnumMap<>(Cause.class);
    private final Map<Cause, Counter> bytes = new EnumMap<>(Cause.class);
    private final Map<Subject, Amount> unlogged = new LinkedHashMap<>();
    private boolean isScheduled;

    RetentionReport(ReplicationContext context, MeterRegistry meters) {
        this.context = context;
        for (Cause cause : Cause.values()) {
            String label = cause.name().toLowerCase(Locale.ROOT);
            offsets.put(
                    cause,
                    Counter.builder("tideline.retention.deleted.records")
                            .description("Offsets that retention has deleted under this node as leader")
                            .tag("cause", label)
                            .register(meters));
            bytes.put(
                    cause,
                    Counter.builder("tideline.retention.deleted.bytes")
                            .description("The bytes of one replica's segments for those")
                            .tag("cause", label)
                            .register(meters));
        }
    }

    /** To be called while the segments are still in the log. Does nothing for an empty range. */
    void add(ReplicaLog log, long fromOffset, long endExclusive, Cause cause) {
        if (endExclusive <= fromOffset) {
            return;
        }
        Amount amount = new Amount(
                endExclusive - fromOffset,
                log.state().segmentsBelow(endExclusive).stream()
                        .filter(segment -> segment.endOffset() > fromOffset)
                        .mapToLong(Segment::sizeBytes)
                        .sum());
        Objects.requireNonNull(offsets.get(cause)).increment((double) amount.offsets());
        Objects.requireNonNull(bytes.get(cause)).increment((double) amount.bytes());
        unlogged.merge(new Subject(log.name().topicName(), cause), amount, Amount::plus);
        if (!isScheduled) {
            isScheduled = true;
            context.schedule(this::log, FIRST_DELAY_MILLIS);
        }
    }

    private void log() {
        unlogged.entrySet().stream()
                .limit(MAX_LINES)
                .forEach(one -> LOG.info(
                        "Retention deleted {} records in {} bytes of topic '{}': {}",
                        one.getValue().offsets(),
                        one.getValue().bytes(),
                        one.getKey().topic(),
                        one.getKey().cause().text));
        unlogged.values().stream()
                .skip(MAX_LINES)
                .reduce(Amount::plus)
                .ifPresent(rest -> LOG.info(
                        "Retention deleted {} more records in {} bytes of other topics", rest.offsets(), rest.bytes()));
        isScheduled = !unlogged.isEmpty();
        unlogged.clear();
        if (isScheduled) {
            context.schedule(this::log, INTERVAL_MILLIS);
        }
    }
}
