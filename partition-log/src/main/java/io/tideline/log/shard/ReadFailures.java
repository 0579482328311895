package io.tideline.log.shard;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.text.RateLimitedLog;
import java.io.IOException;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/** Counts the clients' reads that fail on the disk. It logs only a few, since a consumer retries at once. */
final class ReadFailures {
    private final Counter failures;
    private final RateLimitedLog log;

    ReadFailures(LongSupplier nowMillis, MeterRegistry meters) {
        this.log = new RateLimitedLog(
                1, Duration.ofSeconds(10), nowMillis, LoggerFactory.getLogger(ReadFailures.class)::error);
        this.failures = Counter.builder("tideline.segment.read.failures")
                .description("Clients' reads that failed on the disk")
                .register(meters);
    }

    /** Returns the error for the client. */
    ErrorCode report(ReplicaName replica, IOException failure) {
        failures.increment();
        log.add(() -> "Cannot read " + replica + ": " + failure);
        return ErrorCode.KAFKA_STORAGE_ERROR;
    }
}
