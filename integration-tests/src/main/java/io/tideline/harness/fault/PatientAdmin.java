package io.tideline.harness.fault;

import static java.util.Objects.requireNonNull;

import io.tideline.harness.cluster.Cluster;
import io.tideline.history.Partition;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Kafka's admin client, for questions that a fault may leave without an answer. Safe for any thread. */
final class PatientAdmin implements AutoCloseable {
    private final Admin admin;

    PatientAdmin(Cluster cluster) {
        admin = Admin.create(Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.bootstrapServers(),
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 1000,
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 2000));
    }

    OptionalLong logStart(Partition partition) {
        TopicPartition wire = onWire(partition);
        return answer(admin.listOffsets(Map.of(wire, OffsetSpec.earliest())).partitionResult(wire))
                .map(found -> OptionalLong.of(found.offset()))
                .orElseGet(OptionalLong::empty);
    }

    /** Whether it was acknowledged. If not, its outcome is unknown. */
    boolean deleteRecords(Partition partition, long endExclusive) {
        TopicPartition wire = onWire(partition);
        return answer(requireNonNull(admin.deleteRecords(Map.of(wire, RecordsToDelete.beforeOffset(endExclusive)))
                        .lowWatermarks()
                        .get(wire)))
                .isPresent();
    }

    /** A partition that has none is left out. */
    Optional<Map<TopicPartition, OffsetAndMetadata>> committedOffsets(String group) {
        return answer(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    static TopicPartition onWire(Partition partition) {
        return new TopicPartition(partition.topic(), partition.index());
    }

    private static <T> Optional<T> answer(KafkaFuture<T> future) {
        try {
            return Optional.of(future.toCompletionStage().toCompletableFuture().join());
        } catch (CompletionException e) {
            if (e.getCause() instanceof RetriableException) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
