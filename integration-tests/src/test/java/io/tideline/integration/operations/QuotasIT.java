package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static io.tideline.integration.fixture.ErrorCodes.assertThatError;
import static io.tideline.integration.operations.Operator.ofNode;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.wire.Requests;
import io.tideline.harness.wire.WireConnection;
import io.tideline.integration.fixture.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.Test;

/** The quotas on mutations, on request time and on new connections. */
class QuotasIT extends OnFourNodes {
    private static final ClientQuotaEntity EVERY_USER = new ClientQuotaEntity(Collections.singletonMap("user", null));

    @Test
    void clientOverItsMutationRateIsRefusedAndToldHowLongToWait() {
        set(EVERY_USER, "controller_mutation_rate", 0.1);
        try {
            for (int attempt = 0; attempt < 3; attempt++) {
                assertThatError(cluster.node(1)
                                .call(
                                        Requests.create(Requests.topic(Names.fresh("wide"), 5, 9)),
                                        7,
                                        CreateTopicsResponseData.class)
                                .topics()
                                .iterator()
                                .next()
                                .errorCode())
                        .as("a topic that is refused costs nothing")
                        .isEqualTo(Errors.INVALID_REPLICATION_FACTOR);
            }
            CreateTopicsResponseData refused = waitFor("a refusal")
                    .until(
                            () -> cluster.node(1)
                                    .call(
                                            Requests.create(Requests.topic(Names.fresh("many"), 5, 1)),
                                            7,
                                            CreateTopicsResponseData.class),
                            response -> response.topics().iterator().next().errorCode() != 0);

            assertThatError(refused.topics().iterator().next().errorCode()).isEqualTo(Errors.THROTTLING_QUOTA_EXCEEDED);
            assertThat(refused.throttleTimeMs()).isPositive();
            assertThat(cluster.topics()
                            .partitions(refused.topics().iterator().next().name()))
                    .isEmpty();
        } finally {
            set(EVERY_USER, "controller_mutation_rate", null);
        }
    }

    @Test
    void clientOverItsShareOfTimeIsThrottled() {
        set(EVERY_USER, "request_percentage", 0.01);
        try {
            waitFor("a throttle time")
                    .until(() -> cluster.node(2)
                                    .call(Requests.metadata(), 12, MetadataResponseData.class)
                                    .throttleTimeMs()
                            > 0);
        } finally {
            set(EVERY_USER, "request_percentage", null);
        }
    }

    @Test
    void addressThatConnectsTooFastHasConnectionsClosed() {
        ClientQuotaEntity loopback = new ClientQuotaEntity(Map.of("ip", "127.0.0.1"));
        IntStream.rangeClosed(1, 4).forEach(id -> operator.settings(ofNode(id)));
        set(loopback, "connection_creation_rate", 1.0);
        List<WireConnection> flood = new ArrayList<>();
        try {
            Stream.generate(cluster.node(3)::connect).limit(40).forEach(flood::add);

            assertThat(flood.get(flood.size() - 1).isClosedByNode()).isTrue();
        } finally {
            flood.forEach(WireConnection::close);
            set(loopback, "connection_creation_rate", null);
        }
    }

    private void set(ClientQuotaEntity entity, String key, Double value) {
        result(operator.admin()
                .alterClientQuotas(
                        List.of(new ClientQuotaAlteration(entity, List.of(new ClientQuotaAlteration.Op(key, value)))))
                .all());
        waitFor("the quota to show")
                .until(() -> Objects.equals(
                        value,
                        result(operator.admin()
                                        .describeClientQuotas(ClientQuotaFilter.all())
                                        .entities())
                                .getOrDefault(entity, Map.of())
                                .get(key)));
    }
}
