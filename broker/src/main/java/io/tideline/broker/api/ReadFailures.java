package io.tideline.broker.api;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.ErrorCode;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every failed read and logs a few: a consumer asks again at once. Owned by the partitions' event loop. */
final class ReadFailures {
    private static final Logger LOG = LoggerFactory.getLogger(ReadFailures.class);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Counter failures;
    private long loggedNanos = System.nanoTime() - QUIET_NANOS;

    ReadFailures(MeterRegistry meters) {
        this.failures = Counter.builder("tideline.segment.read.failures")
                .description("Clients' reads that failed on the disk")
                .register(meters);
    }

    /** Returns the error for the client. */
    ErrorCode report(ReplicaName replica, IOException failure) {
        failures.increment();
        if (System.nanoTime() - loggedNanos >= QUIET_NANOS) {
            loggedNanos = System.nanoTime();
            LOG.error("Cannot read {}: {}", replica, failure.toString());
        }
        return ErrorCode.KAFKA_STORAGE_ERROR;
    }
}
