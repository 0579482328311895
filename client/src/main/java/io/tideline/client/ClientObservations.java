package io.tideline.client;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes a Micrometer observation of each send and each processing of a record, so that the registry's tracing handlers
 * carry a trace through the headers: {@code builder.tracer(new ClientObservations(registry))}. Only this class needs
 * Micrometer Observation on the class path.
 */
public final class ClientObservations implements RecordTracer {
    private static final String PARTITION = "messaging.destination.partition.id";
    private static final String OFFSET = "messaging.kafka.offset";

    private final ObservationRegistry registry;

    /** A send's parent is the observation that is current on the sending thread. */
    public ClientObservations(ObservationRegistry registry) {
        this.registry = Objects.requireNonNull(registry, "registry");
    }

    @Override
    public SendSpan startSend(OutgoingRecord<?, ?> record, List<Header> headers) {
        SenderContext<List<Header>> context = new SenderContext<>(
                (carrier, name, value) -> {
                    // A forwarded record still has the context of its first sender.
                    headers.removeIf(header -> header.name().equals(name));
                    headers.add(Header.of(name, value));
                },
                Kind.PRODUCER);
        context.setCarrier(headers);
        Observation observation = observe("send", record.topic(), context).start();
        return (receipt, failure) -> {
            if (receipt != null) {
                observation
                        .highCardinalityKeyValue(PARTITION, Integer.toString(receipt.partition()))
                        .highCardinalityKeyValue(OFFSET, Long.toString(receipt.offset()));
            }
            stop(observation, failure);
        };
    }

    @Override
    public ProcessSpan startProcess(ReceivedRecord<?, ?> record, @Nullable String group) {
        ReceiverContext<ReceivedRecord<?, ?>> context = new ReceiverContext<>(
                (carrier, name) -> carrier.header(name).map(Header::text).orElse(null), Kind.CONSUMER);
        context.setCarrier(record);
        Observation observation = observe("process", record.topic(), context)
                .lowCardinalityKeyValue("messaging.consumer.group.name", Objects.requireNonNullElse(group, ""))
                .highCardinalityKeyValue(PARTITION, Integer.toString(record.partition()))
                .highCardinalityKeyValue(OFFSET, Long.toString(record.offset()))
                .start();
        Observation.Scope scope = observation.openScope();
        return failure -> {
            scope.close();
            stop(observation, failure);
        };
    }

    private Observation observe(String operation, String topic, Observation.Context context) {
        return Observation.createNotStarted("tideline.client." + operation, () -> context, registry)
                .contextualName(operation + " " + topic)
                .lowCardinalityKeyValue("messaging.system", "kafka")
                .lowCardinalityKeyValue("messaging.operation.type", operation)
                .lowCardinalityKeyValue("messaging.destination.name", topic);
    }

    private static void stop(Observation observation, @Nullable Throwable failure) {
        if (failure != null) {
            observation.error(failure);
        }
        observation.stop();
    }
}
