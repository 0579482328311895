package io.tideline.client;

import io.tideline.client.internal.Durations;
import io.tideline.client.internal.producer.BatchingProducer;
import io.tideline.client.internal.producer.ProducerSettings;
import io.tideline.client.internal.producer.Serializers;
import io.tideline.client.internal.producer.TransactionRunner;
import io.tideline.protocol.ArgumentChecks;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The options of a producer. A value that cannot work, alone or with the others, gets an
 * {@link IllegalArgumentException} from its setter or from {@link #build()}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class ProducerBuilder<K, V> {
    private static final int MAX_BATCH_BYTES = 16 << 20;
    private static final int MAX_BUFFER_BYTES = 1 << 30;
    private static final int MAX_COMPRESSION_THREADS = 256;

    private final Tideline tideline;
    private final Serializers<K, V> serializers;
    private @Nullable Partitioner partitioner;
    private @Nullable Boolean idempotent;
    private @Nullable Integer compressionThreads;
    private Acks acks = Acks.ALL;
    private Compression compression = Compression.NONE;
    private int batchBytes = 128 << 10;
    private Duration linger = Duration.ofMillis(1);
    private int bufferBytes = 32 << 20;
    private Duration deliveryTimeout = Duration.ofMinutes(2);
    private boolean createsTopics;

    ProducerBuilder(Tideline tideline, Serializer<K> keys, Serializer<V> values) {
        this.tideline = tideline;
        this.serializers = new Serializers<>(keys, values);
    }

    /** By default {@link Acks#ALL}. */
    public ProducerBuilder<K, V> acks(Acks wanted) {
        acks = Objects.requireNonNull(wanted, "acks");
        return this;
    }

    /**
     * Whether a retry is kept from repeating a record. It needs {@link Acks#ALL}, and is then on by default. Without it,
     * order is kept by sending one batch of a partition at a time.
     */
    public ProducerBuilder<K, V> idempotent(boolean on) {
        idempotent = on;
        return this;
    }

    /** By default none. */
    public ProducerBuilder<K, V> compression(Compression codec) {
        compression = Objects.requireNonNull(codec, "compression");
        return this;
    }

    /**
     * How many batches may be compressed at once, each on a thread beside the producer's own. By default one a core, up
     * to four.
     */
    public ProducerBuilder<K, V> compressionThreads(int count) {
        compressionThreads = ArgumentChecks.between("compressionThreads", count, 1, MAX_COMPRESSION_THREADS);
        return this;
    }

    /**
     * The size, before compression, at which a batch is sent at once. A larger record travels alone, and a batch that is
     * too large for its topic is split. By default 128 KiB.
     */
    public ProducerBuilder<K, V> batchBytes(int bytes) {
        batchBytes = ArgumentChecks.between("batchBytes", bytes, 1, MAX_BATCH_BYTES);
        return this;
    }

    /** How long a batch that is not full waits for more records. By default 1 ms. */
    public ProducerBuilder<K, V> linger(Duration time) {
        linger = Durations.notNegative("linger", time);
        return this;
    }

    /**
     * How much may be unacknowledged before {@code send} waits. A record counts as its size and about 100 bytes. By
     * default 32 MiB.
     */
    public ProducerBuilder<K, V> bufferBytes(int bytes) {
        bufferBytes = ArgumentChecks.between("bufferBytes", bytes, 1024, MAX_BUFFER_BYTES);
        return this;
    }

    /**
     * How long a record may take from entering the buffer, with all its retries and any wait for a cluster that is not up
     * yet. By default two minutes.
     */
    public ProducerBuilder<K, V> deliveryTimeout(Duration timeout) {
        deliveryTimeout = Durations.positive("deliveryTimeout", timeout);
        return this;
    }

    /** Replaces the choice of partition by key. */
    public ProducerBuilder<K, V> partitioner(Partitioner choice) {
        partitioner = Objects.requireNonNull(choice, "partitioner");
        return this;
    }

    /**
     * Whether to ask the cluster to create an unknown topic with its defaults. Off by default, so that a typo is an
     * error.
     */
    public ProducerBuilder<K, V> createTopics(boolean on) {
        createsTopics = on;
        return this;
    }

    /** Returns at once, and connects in the background. */
    public Producer<K, V> build() {
        ProducerSettings settings = check(null);
        return tideline.open(
                () -> new BatchingProducer<>(tideline.context(), tideline.settings(), settings, serializers));
    }

    /** As {@link #buildTransactional(String, Duration)}, with a timeout of a minute. */
    public TransactionalProducer<K, V> buildTransactional(String transactionalId) {
        return buildTransactional(transactionalId, Duration.ofMinutes(1));
    }

    /**
     * Returns at once. Its first transaction fences any earlier producer with the same id.
     *
     * @param transactionalId the same after a restart, and different for each producer that runs at one time
     * @param timeout after which the cluster aborts a transaction, so that its readers can go on
     */
    public TransactionalProducer<K, V> buildTransactional(String transactionalId, Duration timeout) {
        ProducerSettings settings = check(ArgumentChecks.name("A transactional id", transactionalId));
        ArgumentChecks.require(settings.idempotent(), "A transactional producer has to be idempotent, with Acks.ALL.");
        Durations.positive("A transaction's timeout", timeout);
        return tideline.open(() -> new TransactionRunner<>(
                tideline.context(),
                new BatchingProducer<>(tideline.context(), tideline.settings(), settings, serializers),
                transactionalId,
                timeout));
    }

    private ProducerSettings check(@Nullable String transactionalId) {
        boolean dedupes = idempotent == null ? acks == Acks.ALL : idempotent;
        ArgumentChecks.require(
                !dedupes || acks == Acks.ALL, "An idempotent producer needs Acks.ALL, not Acks." + acks + ".");
        ArgumentChecks.require(
                linger.compareTo(deliveryTimeout) < 0,
                "linger must be shorter than deliveryTimeout, or records would time out unsent.");
        ArgumentChecks.require(
                compressionThreads == null || compression != Compression.NONE,
                "compressionThreads has no effect without compression: choose a codec.");
        return new ProducerSettings(
                acks,
                dedupes,
                compression,
                compressionThreads != null ? compressionThreads : defaultCompressionThreads(),
                batchBytes,
                linger,
                bufferBytes,
                deliveryTimeout,
                createsTopics,
                partitioner,
                transactionalId);
    }

    private static int defaultCompressionThreads() {
        return Math.min(4, Runtime.getRuntime().availableProcessors());
    }
}
