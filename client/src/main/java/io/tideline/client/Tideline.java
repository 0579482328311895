package io.tideline.client;

import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientContext;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.Tracing;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.client.internal.network.ClientSettings;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The client of a cluster, Tideline's or Apache Kafka's.
 *
 * <pre>{@code
 * try (Tideline tideline = Tideline.connect("localhost:9092")) {
 *     Producer<String, String> producer = tideline.producer(Serializer.string(), Serializer.string()).build();
 *     Receipt receipt = producer.send("orders", "key", "value").join();
 * }
 * }</pre>
 *
 * <p>It is safe for any thread. Each producer and consumer, and the admin, has one daemon thread and its own
 * connections. Futures complete on that thread, so a callback must not block.
 */
public final class Tideline implements AutoCloseable {
    private final ClientSettings settings;
    private final ClientContext context;
    private final Set<ClientComponent> components = new LinkedHashSet<>();
    private @Nullable Admin admin;
    private boolean closed;

    Tideline(ClientSettings settings, @Nullable RecordTracer tracer) {
        this.settings = settings;
        this.context =
                new ClientContext(new ClientCounters(), tracer == null ? null : new Tracing(tracer), this::forget);
    }

    /**
     * With every option at its default. Nothing is dialled until a producer, a consumer or the admin needs it.
     *
     * @param addresses {@code host:port} of one or more nodes, with commas between them
     * @throws IllegalArgumentException if one is not a host and a port
     */
    public static Tideline connect(String addresses) {
        return builder(addresses).connect();
    }

    /** Like {@link #connect}, with options. */
    public static TidelineBuilder builder(String addresses) {
        return new TidelineBuilder().addresses(addresses);
    }

    /**
     * With the addresses, TLS and login of a client file.
     *
     * @see TidelineBuilder#read
     */
    public static TidelineBuilder builder(Path clientFile) {
        return new TidelineBuilder().read(clientFile);
    }

    /** Begins a producer. */
    public <K, V> ProducerBuilder<K, V> producer(Serializer<K> keys, Serializer<V> values) {
        return new ProducerBuilder<>(this, keys, values);
    }

    /** Begins a consumer. */
    public <K, V> ConsumerBuilder<K, V> consumer(Deserializer<K> keys, Deserializer<V> values) {
        return new ConsumerBuilder<>(this, keys, values);
    }

    /** The one admin, which ends when this is closed. */
    public synchronized Admin admin() {
        if (admin == null || closed) {
            admin = new Admin(open(() -> new AdminCalls(settings, context.counters())));
        }
        return admin;
    }

    /**
     * Closes what is still open: producers first, so that a consumer commits nothing whose results are unsent.
     *
     * @throws SendException if a record has failed since its producer's last flush
     */
    @Override
    public void close() {
        List<ClientComponent> open;
        synchronized (this) {
            closed = true;
            open = components.stream()
                    .sorted(Comparator.comparing(component ->
                            !(component instanceof Producer || component instanceof TransactionalProducer)))
                    .toList();
        }
        RuntimeException first = null;
        for (ClientComponent component : open) {
            try {
                component.close();
            } catch (RuntimeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    ClientSettings settings() {
        return settings;
    }

    ClientContext context() {
        return context;
    }

    synchronized <T extends ClientComponent> T open(Supplier<T> maker) {
        if (closed) {
            throw new IllegalStateException("This Tideline has been closed.");
        }
        T component = maker.get();
        components.add(component);
        return component;
    }

    private synchronized void forget(ClientComponent component) {
        components.remove(component);
    }

    synchronized List<ClientComponent> components() {
        return List.copyOf(components);
    }
}
