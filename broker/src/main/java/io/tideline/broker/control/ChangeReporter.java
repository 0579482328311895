package io.tideline.broker.control;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.event.Event;
import io.tideline.broker.event.EventDescriber;
import io.tideline.broker.event.PartitionChange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts what the controller has committed into the log and the meters. */
final class ChangeReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeReporter.class);

    private final Counter elections;
    private final Counter isrShrinks;
    private final Counter isrExpansions;

    ChangeReporter(MeterRegistry meters) {
        elections = Counter.builder("tideline.controller.elections")
                .description("Partition leaders elected by this node as controller")
                .register(meters);
        isrShrinks = isrChanges(meters, "shrink");
        isrExpansions = isrChanges(meters, "expand");
    }

    void committed(ClusterImage before, MetadataEntry entry, ImageChange change) {
        EventDescriber.eventsOf(before, entry, change).forEach(ChangeReporter::log);
        for (PartitionChange partition : PartitionChange.all(before, change)) {
            elections.increment(partition.isElection() ? 1 : 0);
            isrShrinks.increment(partition.leftIsr().isEmpty() ? 0 : 1);
            isrExpansions.increment(partition.joinedIsr().isEmpty() ? 0 : 1);
        }
    }

    /** Not by the fluent API, since the test kit may be given SLF4J 1.7. */
    private static void log(Event event) {
        switch (event.level()) {
            case ERROR -> LOG.error("{}", event.text());
            case WARN -> LOG.warn("{}", event.text());
            default -> LOG.info("{}", event.text());
        }
    }

    private static Counter isrChanges(MeterRegistry meters, String direction) {
        return Counter.builder("tideline.controller.isr.changes")
                .description("ISR changes committed by this node as controller")
                .tag("direction", direction)
                .register(meters);
    }
}
