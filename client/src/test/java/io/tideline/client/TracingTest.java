package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import io.tideline.client.internal.WireTypes;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.record.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TracingTest extends OnFakeNodes {
    private final ObservationRegistry registry = ObservationRegistry.create();
    private final List<Observation.Context> stopped = new CopyOnWriteArrayList<>();

    @BeforeEach
    void carryTheNameOfTheParentInAHeader() {
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStart(Observation.Context context) {
                if (context instanceof SenderContext<?> sender) {
                    inject(sender);
                } else if (context instanceof ReceiverContext<?> receiver) {
                    extract(receiver);
                }
            }

            @Override
            public void onStop(Observation.Context context) {
                stopped.add(context);
            }
        });
    }

    @Test
    void traceGoesFromTheSenderThroughTheHeadersToWhatProcessingSends() {
        List<RecordBatch> log = keepALog();
        Tideline client = connect(options -> options.tracer(new ClientObservations(registry)));
        Producer<String, String> producer = producer(client).build();
        Observation.createNotStarted("checkout", registry).observe(() -> producer.send("t", "a"));
        producer.flush();
        Consumer<String, String> consumer = atOffsetZero(consumer(client));

        consumer.trace(
                consumer.poll(LIMIT).get(0),
                record -> producer.send(OutgoingRecord.of("t", "k", "b").withHeaders(record.headers())));
        producer.flush();

        assertThat(registry.getCurrentObservation()).isNull();
        assertThat(named("tideline.client.process").<String>get("parent")).isEqualTo("checkout");
        assertThat(log.get(1).records().get(0).headers())
                .map(WireTypes::fromWire)
                .containsExactly(Header.of("parent", "tideline.client.process"));
        assertThat(named("tideline.client.send").getAllKeyValues())
                .contains(KeyValue.of("messaging.destination.name", "t"), KeyValue.of("messaging.kafka.offset", "0"));
    }

    @Test
    void failuresEndTheirSpansAndAreThrownOn() {
        first.on(Apis.PRODUCE, any -> produced(ErrorCode.INVALID_RECORD, -1));
        Tideline client = connect(options -> options.tracer(new ClientObservations(registry)));
        Producer<String, String> producer = producer(client).build();
        IOException own = new IOException("disk full");
        ReceivedRecord<String, String> record = new ReceivedRecord<>(FakeNode.PARTITION, 0, 0, "k", "v", List.of());

        producer.send("t", "a");
        assertCloseReports(producer, "INVALID_RECORD");
        assertThatThrownBy(() -> consumer(client).build().trace(record, any -> {
                    throw own;
                }))
                .isSameAs(own);

        assertThat(named("tideline.client.send").getError()).isInstanceOf(SendException.class);
        assertThat(named("tideline.client.process").getError()).isSameAs(own);
        assertThat(registry.getCurrentObservation()).isNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tracerThatThrowsCostsNoRecord(boolean atTheStart) {
        keepALog();
        Tideline client = connect(options -> options.tracer(new RecordTracer() {
            @Override
            public SendSpan startSend(OutgoingRecord<?, ?> record, List<Header> headers) {
                ArgumentChecks.require(!atTheStart, "broken");
                return (receipt, failure) -> ArgumentChecks.require(false, "broken");
            }

            @Override
            public ProcessSpan startProcess(ReceivedRecord<?, ?> record, String group) {
                ArgumentChecks.require(!atTheStart, "broken");
                return failure -> ArgumentChecks.require(false, "broken");
            }
        }));
        List<String> handled = new ArrayList<>();

        producer(client).build().send("t", "a").join();
        Consumer<String, String> consumer = atOffsetZero(consumer(client));
        consumer.trace(consumer.poll(LIMIT).get(0), record -> handled.add(record.value()));

        assertThat(handled).containsExactly("a");
    }

    private Observation.Context named(String name) {
        return stopped.stream()
                .filter(context -> name.equals(context.getName()))
                .findFirst()
                .orElseThrow();
    }

    private static <C> void inject(SenderContext<C> context) {
        if (context.getParentObservation() != null) {
            context.getSetter()
                    .set(
                            context.getCarrier(),
                            "parent",
                            context.getParentObservation().getContextView().getName());
        }
    }

    private static <C> void extract(ReceiverContext<C> context) {
        context.put("parent", String.valueOf(context.getGetter().get(context.getCarrier(), "parent")));
    }
}
