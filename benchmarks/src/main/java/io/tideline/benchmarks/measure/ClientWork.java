package io.tideline.benchmarks.measure;

import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.Producer;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One client's work, in a JVM of its own so that all of that JVM's CPU time is the client's. */
public final class ClientWork {
    enum Job {
        OURS_PRODUCES,
        KAFKAS_PRODUCES,
        OURS_CONSUMES,
        KAFKAS_CONSUMES
    }

    /** Runs the warm-up and the measurement. A step works until that many records are done in all. */
    private interface Phases {
        void run(LongConsumer step);
    }

    static final int RECORD_BYTES = 100;
    static final int BATCH_BYTES = 128 << 10;
    static final Duration LINGER = Duration.ofMillis(5);
    static final String MARK = "CPU nanoseconds: ";

    private static final Duration POLL = Duration.ofSeconds(1);

    private final String bootstrap;
    private final String topic;
    private final byte[] value = new byte[RECORD_BYTES];
    private final LongAdder acknowledged = new LongAdder();
    private long bytesRead;

    private ClientWork(String bootstrap, String topic) {
        this.bootstrap = bootstrap;
        this.topic = topic;
        new Random(1).nextBytes(value);
    }

    /** Arguments: the job, the cluster's address, the topic, and the records for the warm-up and for the measurement. */
    public static void main(String[] arguments) {
        ClientWork work = new ClientWork(arguments[1], arguments[2]);
        long warmUp = Long.parseLong(arguments[3]);
        long measured = Long.parseLong(arguments[4]);
        Phases twice = step -> {
            step.accept(warmUp);
            long before = cpuNanos();
            step.accept(warmUp + measured);
            System.out.println(MARK + (cpuNanos() - before));
        };
        switch (Job.valueOf(arguments[0])) {
            case OURS_PRODUCES -> work.produceWithOurs(twice);
            case KAFKAS_PRODUCES -> work.produceWithKafkas(twice);
            case OURS_CONSUMES -> work.consumeWithOurs(twice);
            case KAFKAS_CONSUMES -> work.consumeWithKafkas(twice);
        }
    }

    private void produceWithOurs(Phases phases) {
        try (Tideline tideline = Tideline.connect(bootstrap)) {
            Producer<byte[], byte[]> producer = tideline.producer(Serializer.bytes(), Serializer.bytes())
                    .batchBytes(BATCH_BYTES)
                    .linger(LINGER)
                    .build();
            phases.run(total -> {
                for (long i = acknowledged.sum(); i < total; i++) {
                    producer.send(topic, value).whenComplete((receipt, failure) -> count(failure));
                }
                producer.flush();
                requireAcknowledged(total);
            });
        }
    }

    private void produceWithKafkas(Phases phases) {
        Map<String, Object> config = Map.of(
                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                bootstrap,
                ProducerConfig.BATCH_SIZE_CONFIG,
                BATCH_BYTES,
                ProducerConfig.LINGER_MS_CONFIG,
                LINGER.toMillis());
        try (KafkaProducer<byte[], byte[]> producer =
                new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            phases.run(total -> {
                for (long i = acknowledged.sum(); i < total; i++) {
                    producer.send(new ProducerRecord<>(topic, value), (metadata, failure) -> count(failure));
                }
                producer.flush();
                requireAcknowledged(total);
            });
        }
    }

    private void consumeWithOurs(Phases phases) {
        try (Tideline tideline = Tideline.connect(bootstrap)) {
            Consumer<byte[], byte[]> consumer = tideline.consumer(Deserializer.bytes(), Deserializer.bytes())
                    .group(UUID.randomUUID().toString())
                    .build();
            consumer.subscribe(topic);
            phases.run(total -> {
                while (bytesRead < total * RECORD_BYTES) {
                    for (ReceivedRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                        bytesRead += Objects.requireNonNull(record.value()).length;
                    }
                }
            });
        }
    }

    private void consumeWithKafkas(Phases phases) {
        Map<String, Object> config = Map.of(
                ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG,
                bootstrap,
                ConsumerConfig.GROUP_ID_CONFIG,
                UUID.randomUUID().toString(),
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest");
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(topic));
            phases.run(total -> {
                while (bytesRead < total * RECORD_BYTES) {
                    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                        bytesRead += record.value().length;
                    }
                }
            });
        }
    }

    private void count(@Nullable Throwable failure) {
        if (failure == null) {
            acknowledged.increment();
        }
    }

    private void requireAcknowledged(long total) {
        if (acknowledged.sum() != total) {
            throw new IllegalStateException(acknowledged.sum() + " of " + total + " records were acknowledged");
        }
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
