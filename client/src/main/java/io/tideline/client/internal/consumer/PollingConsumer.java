package io.tideline.client.internal.consumer;

import io.tideline.client.CommittedOffset;
import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.Isolation;
import io.tideline.client.RebalanceListener;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.RecordHandler;
import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnreadableRecordException;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientContext;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.Tracing;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ArgumentChecks;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The side of the consumer that runs on its users' threads, and the wiring of the side that runs on its loop. */
public final class PollingConsumer<K, V> implements Consumer<K, V>, ClientComponent {
    private static final RebalanceListener NO_LISTENER = new RebalanceListener() {};
    private static final Duration LONGEST_POLL = Duration.ofDays(365);

    private final ClientContext context;
    private final ConsumerSettings settings;
    private final Duration requestTimeout;
    private final AtomicReference<@Nullable ClientComponent> processedBy = new AtomicReference<>();
    private final RebalanceListener listener;
    private final ClientLoop loop = new ClientLoop("consumer");
    private final ConnectionPool nodes;
    private final FetchCursors cursors;
    private final PollEventQueue pollEvents;
    private final Fetcher fetcher;
    private final @Nullable OffsetCommitter commits;
    private final PartitionOwnership ownership;
    private final SubscriptionState subscriptionState;
    private final RecordReader<K, V> reader;
    private final AtomicBoolean polling = new AtomicBoolean();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final AtomicBoolean toldOfClose = new AtomicBoolean();

    /** Changed under the ownership's monitor, like {@link #started}. */
    private volatile TopicSubscription subscription = TopicSubscription.NOTHING;

    private volatile boolean started;

    private volatile boolean closing;
    private volatile boolean closed;

    public PollingConsumer(
            ClientContext context,
            ClientSettings client,
            ConsumerSettings settings,
            Deserializer<K> keys,
            Deserializer<V> values,
            RebalanceListener listener) {

        ClientCounters counters = context.counters();
        this.context = context;
        this.settings = settings;
        this.requestTimeout = client.requestTimeout();
        this.listener = listener;
        nodes = new ConnectionPool(loop, client, counters);
        ClientMetadata metadata = new ClientMetadata(loop, nodes, client.metadataMaxAge(), false);
        CoordinatorClient coordinator =
                settings.group() == null ? null : CoordinatorClient.ofGroup(settings.group(), nodes);
        cursors = new FetchCursors(settings, counters);
        pollEvents = new PollEventQueue(loop, cursors);
        fetcher = new Fetcher(loop, settings, client.metadataMaxAge(), cursors, metadata, nodes, coordinator, counters);
        commits = coordinator == null
                ? null
                : new OffsetCommitter(
                        loop,
                        cursors,
                        coordinator,
                        metadata,
                        client.requestTimeout(),
                        settings.autoCommitInterval(),
                        this::membership);
        ownership = new PartitionOwnership(cursors, fetcher, commits);
        subscriptionState = new SubscriptionState(
                new ConsumerContext(loop, settings, listener, cursors, ownership, pollEvents, metadata, counters),
                coordinator,
                () -> subscription);
        reader = new RecordReader<>(cursors, keys, values, settings);
    }

    @Override
    public void subscribe(Collection<String> topics) {
        ArgumentChecks.require(!topics.isEmpty(), "Name at least one topic, or unsubscribe.");
        subscribe(namesOf(topics.stream()), null);
    }

    @Override
    public void subscribe(Pattern names) {
        subscribe(Set.of(), Objects.requireNonNull(names, "names"));
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        Set<String> names = namesOf(partitions.stream().map(TopicPartition::topic));
        requireOtherThread();
        synchronized (ownership) {
            requireState(!closing, "This consumer has been closed.");
            requireState(
                    !subscription.isInGroup(), "This consumer has subscribed: unsubscribe before assigning by hand.");
            change(new TopicSubscription(names, null, null));
            ownership.adopt(Set.copyOf(partitions), cursors.term(), NO_LISTENER);
        }
    }

    @Override
    public void unsubscribe() {
        requireOtherThread();
        synchronized (ownership) {
            requireState(!closed, "This consumer has been closed.");
            ownership.requireNoCallback();
            try {
                ownership.release(any -> true, subscription.isInGroup() ? listener : NO_LISTENER);
            } finally {
                change(TopicSubscription.NOTHING).join();
                cursors.remove(cursors.where(any -> true));
            }
        }
    }

    @Override
    public List<ReceivedRecord<K, V>> poll(Duration timeout) {
        ArgumentChecks.require(!timeout.isNegative(), "A poll's timeout cannot be negative.");
        requireOtherThread();
        requireState(!polling.getAndSet(true), "Another poll is under way. Give each thread a consumer of its own.");
        try {
            return awaitRecords(timeout.compareTo(LONGEST_POLL) < 0 ? timeout : LONGEST_POLL);

        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        } catch (TidelineException e) {
            fetcher.passSoon();
            throw e;
        } finally {
            pollEvents.onPoll();
            polling.set(false);
        }
    }

    @Override
    public <E extends Exception> void trace(ReceivedRecord<K, V> record, RecordHandler<K, V, E> handler) throws E {
        Tracing tracing = context.tracing();
        if (tracing == null) {
            handler.handle(record);
        } else {
            tracing.process(record, settings.group(), handler);
        }
    }

    @Override
    public void wakeUp() {
        woken.set(true);
        cursors.signal();
    }

    @Override
    public void skip(UnreadableRecordException unreadable) {
        cursors.skip(unreadable.topicPartition(), unreadable.offset());
        fetcher.passSoon();
    }

    @Override
    public CompletableFuture<Void> commit() {
        return commits().commitPositions();
    }

    @Override
    public CompletableFuture<Void> commit(Map<TopicPartition, Long> offsets) {
        return commitWithMetadata(ByTopic.mapValues(offsets, offset -> new CommittedOffset(offset, "")));
    }

    @Override
    public CompletableFuture<Void> commitWithMetadata(Map<TopicPartition, CommittedOffset> offsets) {
        return commits().commit(offsets);
    }

    @Override
    public CompletableFuture<Map<TopicPartition, CommittedOffset>> committed(Collection<TopicPartition> partitions) {
        return commits().committed(List.copyOf(partitions));
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        FetchPosition target = FetchPosition.at(ArgumentChecks.offset(offset));
        change(List.of(partition), cursor -> cursor.moveTo(target));
    }

    @Override
    public void seek(TopicPartition partition, Instant time) {
        long millis = ArgumentChecks.epochMillis(time);
        change(List.of(partition), cursor -> cursor.lookUp(millis));
    }

    @Override
    public void seekToBeginning(TopicPartition partition) {
        change(List.of(partition), cursor -> cursor.lookUp(ListOffsetsClient.EARLIEST));
    }

    @Override
    public void seekToEnd(TopicPartition partition) {
        change(List.of(partition), cursor -> cursor.lookUp(ListOffsetsClient.LATEST));
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        change(partitions, cursor -> cursor.paused = true);
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        change(partitions, cursor -> cursor.paused = false);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return cursors.where(cursor -> cursor.owned);
    }

    @Override
    public Set<TopicPartition> paused() {
        return cursors.where(cursor -> cursor.owned && cursor.paused);
    }

    @Override
    public long position(TopicPartition partition) {
        requireOtherThread();
        requireState(!closed, "This consumer has been closed.");
        FetchCursor cursor = cursors.require(partition);
        start();
        try {
            return fetcher.positionOf(cursor, requestTimeout).get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidelineException("Interrupted while waiting for the position in " + partition + ".", e);
        } catch (ExecutionException e) {
            fetcher.passSoon();
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    @Override
    public Map<TopicPartition, Long> positions() {
        return cursors.collect(cursor -> cursor.position == null ? null : cursor.position.offset());
    }

    @Override
    public Map<TopicPartition, Long> lag() {
        return cursors.collect(cursor -> cursor.position == null || cursor.endOffset < 0
                ? null
                : Math.max(0, cursor.endOffset - cursor.position.offset()));
    }

    @Override
    public boolean isOpen() {
        return !closing;
    }

    @Override
    public void close() {
        requireOtherThread();
        if (Thread.holdsLock(ownership)) {
            ownership.requireNoCallback();
        }
        closing = true;
        cursors.signal();
        synchronized (ownership) {
            if (closed) {
                return;
            }
            try {
                unsubscribe();
            } finally {
                closed = true;
                loop.close(nodes::close);
                context.onClosed().accept(this);
            }
        }
    }

    public boolean suitsTransactions() {
        return commits != null && settings.autoCommitInterval() == null && settings.isolation() == Isolation.COMMITTED;
    }

    /** It belongs to the first that asks, since one's commit could pass records that another is about to abort. */
    public boolean belongsTo(ClientComponent processor) {
        return processor.equals(processedBy.updateAndGet(first -> first == null ? processor : first));
    }

    /** For the thread that has just polled them. */
    public TransactionalPoll transactionalPollOf(List<ReceivedRecord<K, V>> records) {
        return new TransactionalPoll(records, cursors, Objects.requireNonNull(commits), fetcher);
    }

    private List<ReceivedRecord<K, V>> awaitRecords(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        pollEvents.onPoll();
        start();
        while (true) {
            cursors.markPolledPast();
            if (closing) {
                // The first poll after the close gets no exception, since its caller may have checked isOpen a moment
                // before another thread closed.
                requireState(!toldOfClose.getAndSet(true), "This consumer has been closed.");
                return List.of();
            }
            if (woken.getAndSet(false)) {
                return List.of();
            }
            pollEvents.deliver();
            List<ReceivedRecord<K, V>> records = reader.take();
            fetcher.onConsumed();
            long leftNanos = deadline - System.nanoTime();
            if (!records.isEmpty() || leftNanos <= 0) {
                context.counters().receivedRecords.add(records.size());
                return records;
            }
            pollEvents.await(leftNanos);
        }
    }

    private void start() {

        if (started) {
            return;
        }
        synchronized (ownership) {
            requireState(
                    closing || !subscription.equals(TopicSubscription.NOTHING),
                    "Subscribe, or assign partitions, before the first poll.");
            started = true;
            change(subscription);
            fetcher.start();
            if (commits != null) {
                loop.execute(commits::start);
            }
        }
    }

    private void subscribe(Set<String> names, @Nullable Pattern pattern) {
        requireState(
                settings.group() != null,
                "Subscribing needs a group: give the builder one, or assign partitions by hand.");
        requireOtherThread();
        synchronized (ownership) {
            requireState(!closing, "This consumer has been closed.");
            requireState(
                    subscription.isInGroup() || subscription.names().isEmpty(),
                    "This consumer has partitions assigned by hand: unsubscribe first.");
            change(new TopicSubscription(
                    names, pattern, Objects.requireNonNullElseGet(subscription.membershipToken(), Object::new)));
        }
    }

    private CompletableFuture<Void> change(TopicSubscription next) {
        subscription = next;
        boolean isClose = closing;
        return started
                ? loop.submit(() -> subscriptionState.change(next, isClose))
                : CompletableFuture.completedFuture(null);
    }

    private void change(Collection<TopicPartition> partitions, java.util.function.Consumer<FetchCursor> change) {
        cursors.change(partitions, change);
        fetcher.passSoon();
    }

    private @Nullable ConsumerMembership membership() {
        return subscriptionState.membership();
    }

    private OffsetCommitter commits() {
        requireState(!closed, "This consumer has been closed.");
        if (commits == null) {
            throw new IllegalStateException(
                    "Committing needs a group, as does reading what is committed: give the builder one.");
        }
        return commits;
    }

    private void requireOtherThread() {
        requireState(!loop.isCurrent(), "A commit's callback runs on the consumer's own thread, and cannot do this.");
    }

    private static Set<String> namesOf(Stream<String> topics) {
        return topics.map(topic -> ArgumentChecks.name("A topic's name", topic))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static void requireState(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
