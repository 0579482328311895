package io.tideline.cli.bench;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Acks;
import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SynchronizedHistogram;
import org.jspecify.annotations.Nullable;

/** The traffic of {@code tideline bench}. */
final class Load {
    /** {@code micros} holds each record's time to its acknowledgement, where there is one. */
    record Phase(String name, double seconds, @Nullable Histogram micros) {}

    static final int MAX_RECORD_BYTES = 16 << 20;

    private final Shell shell;
    private final String topic;
    private final List<TopicPartition> partitions;
    private final CompletableFuture<Void> stop;

    Load(Shell shell, String topic, int partitionCount, CompletableFuture<Void> stop) {
        this.shell = shell;
        this.topic = topic;
        this.partitions = IntStream.range(0, partitionCount)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
        this.stop = stop;
    }

    Phase write(long records, int recordBytes, @Nullable Integer rate, Acks acks) {
        byte[] value = new byte[recordBytes];
        ThreadLocalRandom.current().nextBytes(value);
        Histogram micros = new SynchronizedHistogram(3);
        AtomicBoolean failed = new AtomicBoolean();
        try (Producer<byte[], byte[]> producer = producer(acks)) {
            long start = System.nanoTime();
            for (long i = 0; i < records && !failed.get(); i++) {
                requireNotStopped();
                // Latency counts from the intended send time, to avoid coordinated omission.
                long due = rate == null ? System.nanoTime() : start + (long) (i * 1e9 / rate);
                while (rate != null && System.nanoTime() - due < 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
                producer.send(topic, value).whenComplete((receipt, failure) -> {
                    micros.recordValue((System.nanoTime() - due) / 1000);
                    if (failure != null) {
                        failed.set(true);
                    }
                });
            }
            producer.flush();
            return new Phase("write", secondsSince(start), acks == Acks.NONE ? null : micros);
        }
    }

    Phase read(long records) {
        try (Consumer<byte[], byte[]> consumer = shell.client()
                .consumer(Deserializer.bytes(), Deserializer.bytes())
                .build()) {
            consumer.assign(partitions);
            long start = System.nanoTime();
            long heardNanos = start;
            for (long seen = 0; seen < records; ) {
                requireNotStopped();
                List<ReceivedRecord<byte[], byte[]>> polled = consumer.poll(Duration.ofMillis(100));
                seen += polled.stream().filter(record -> record.key() == null).count();
                heardNanos = polled.isEmpty() ? heardNanos : System.nanoTime();
                if (System.nanoTime() - heardNanos > shell.timeout().toNanos()) {
                    throw new CommandFailure(
                            Exit.NOT_ACKNOWLEDGED, "Only %s of the %s records came back.".formatted(seen, records));
                }
            }
            return new Phase("read", secondsSince(start), null);
        }
    }

    /**
     * A producer that has already written a keyed record to each partition, so that connecting and topic creation are
     * not timed.
     */
    private Producer<byte[], byte[]> producer(Acks acks) {
        Producer<byte[], byte[]> producer = shell.client()
                .producer(Serializer.bytes(), Serializer.bytes())
                .acks(acks)
                .deliveryTimeout(shell.timeout())
                .build();
        partitions.forEach(partition ->
                producer.send(OutgoingRecord.of(topic, new byte[0], new byte[0]).withPartition(partition.partition())));
        producer.flush();
        return producer;
    }

    private void requireNotStopped() {
        if (stop.isDone()) {
            throw new CommandFailure(Exit.REFUSED, "Stopped before the end, so there are no figures.");
        }
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
