package io.tideline.broker.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.ssl.ClientAuth;
import io.tideline.broker.config.ConnectionLimits;
import io.tideline.broker.config.ConnectionLimits.Asked;
import io.tideline.broker.config.DescriptorBudget;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FetchResponse.PartitionData;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.scram.ScramCredential;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Handlers that leave the answering to the test, the listener's log, and a check that no buffer outlives the test. */
public final class ListenerFixture implements BeforeEachCallback, AfterEachCallback {
    static final ListenerLimits LIMITS = limits(100 << 20, 1L << 30);
    static final Listener OPEN = listener();

    record Produce(ProduceRequest request, Exchange<ProduceResponse> exchange) {
        ByteBuf records() {
            return request.topicData().get(0).partitionData().get(0).records();
        }

        void acknowledge() {
            exchange.respond(ProduceResponse.builder().build());
        }
    }

    final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    final MeterRegistry registry = new SimpleMeterRegistry();
    final List<Produce> produces = new CopyOnWriteArrayList<>();
    final List<Exchange<FetchResponse>> fetches = new CopyOnWriteArrayList<>();
    final ApiTable apis = new ApiTable("cluster", 1, () -> ClusterVersion.NEWEST)
            .serve(Apis.FETCH, (request, exchange) -> fetches.add(exchange))
            .serve(Apis.PRODUCE, (request, exchange) -> produces.add(new Produce(request, exchange)));

    final Map<String, List<ScramCredential>> credentials = new HashMap<>();
    final Map<QuotaEntity, Map<String, Double>> quotas = new HashMap<>();

    final Users users = new Users() {
        @Override
        public long version() {
            return Objects.hash(credentials, quotas);
        }

        @Override
        public String clusterSecret() {
            return "secret";
        }

        @Override
        public List<ScramCredential> credentials(String user) {
            return credentials.getOrDefault(user, List.of());
        }

        @Override
        public Map<String, Double> quotas(QuotaEntity entity) {
            return quotas.getOrDefault(entity, Map.of());
        }
    };

    /** Every line above DEBUG, after its level. */
    public final List<String> log = new CopyOnWriteArrayList<>();

    private final List<Logger> loggers =
            List.of((Logger) LoggerFactory.getLogger(ClientConnection.class.getPackageName()), (Logger)
                    LoggerFactory.getLogger(ConnectionLimits.class));
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            log.add(event.getLevel() + " " + event.getFormattedMessage());
        }
    };

    @Override
    public void beforeEach(ExtensionContext context) {
        appender.start();
        loggers.forEach(logger -> logger.setLevel(Level.INFO));
        loggers.forEach(logger -> logger.setAdditive(false));
        loggers.forEach(logger -> logger.addAppender(appender));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        loggers.forEach(logger -> logger.detachAppender(appender));
        loggers.forEach(logger -> logger.setAdditive(true));
        loggers.forEach(logger -> logger.setLevel(null));
        await().pollDelay(Duration.ZERO)
                .untilAsserted(() ->
                        assertThat(allocatedBytes()).as("bytes never released").isZero());
    }

    long allocatedBytes() {
        return allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
    }

    static ListenerLimits limits(int frameBytes, long memoryBytes) {
        return limits(frameBytes, memoryBytes, 6);
    }

    static ListenerLimits limits(int frameBytes, long memoryBytes, int connectionsPerAddress) {
        return limits(frameBytes, memoryBytes, connectionsPerAddress, memoryBytes / 2);
    }

    static ListenerLimits limits(int frameBytes, long memoryBytes, int connectionsPerAddress, long copiedBytes) {
        return new ListenerLimits(
                frameBytes,
                Duration.ofMinutes(10),
                Duration.ofSeconds(10),
                Duration.ofSeconds(30),
                new ConnectionLimits(
                        new Asked(connectionsPerAddress + 2, true),
                        new Asked(connectionsPerAddress, true),
                        Map.of(),
                        Integer.MAX_VALUE,
                        new DescriptorBudget(4096),
                        1L << 30,
                        false),
                memoryBytes,
                copiedBytes);
    }

    static Listener listener(String... mechanisms) {
        Endpoint any = new Endpoint("127.0.0.1", 0);
        return new Listener("TEST", any, any, null, ClientAuth.NONE, List.of(mechanisms));
    }

    double closed(String cause) {
        return registry.get("tideline.listener.closed")
                .tag("cause", cause)
                .counter()
                .count();
    }

    double count(String counter) {
        return registry.get("tideline.listener." + counter).counter().count();
    }

    double openConnections() {
        return registry.get("tideline.listener.connections").gauge().value();
    }

    FetchResponse fetched(int recordBytes) {
        PartitionData partition = PartitionData.builder()
                .records(allocator.buffer(recordBytes).writeZero(recordBytes))
                .build();
        return FetchResponse.builder()
                .responses(List.of(FetchableTopicResponse.builder()
                        .partitions(List.of(partition))
                        .build()))
                .build();
    }
}
