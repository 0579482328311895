package io.tideline.client.internal.producer;

import io.tideline.client.Acks;
import io.tideline.client.RefusedException;
import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnreachableException;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.Durations;
import io.tideline.client.internal.ProducerIdentity;
import io.tideline.client.internal.WireTypes;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.NodeConnection;
import io.tideline.client.internal.network.RequestTimeouts;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceRequest.PartitionProduceData;
import io.tideline.protocol.message.ProduceRequest.TopicProduceData;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.tideline.protocol.message.ProduceResponse.TopicProduceResponse;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The producer's work on its loop: it gathers the batches that are due into one request for each leader. A pass costs
 * as much as there are partitions with something to do. The methods that say so are safe for any thread.
 */
public final class Sender {
    private record OutgoingBatch(PartitionWriter writer, ProducerBatch batch) {}

    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    /** While anything is unfinished, a pass at least this often notices expiry and asks again for missing leaders. */
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A request ends with the batch that takes it past this. */
    private static final int REQUEST_BYTES = 2 << 20;

    private final ClientLoop loop;
    private final ClientSettings client;
    private final ProducerSettings settings;
    private final BufferPool bufferPool;
    private final ClientCounters counters;
    private final ConnectionPool nodes;
    private final ClientMetadata metadata;
    private final ProducerIdManager ids;
    private final CompressionThreads compressor;
    private final Map<String, TopicBuffer> topics = new ConcurrentHashMap<>();
    private final Queue<Runnable> wakeUps = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean passIsComing = new AtomicBoolean();
    private final AtomicInteger flushesInProgress = new AtomicInteger();
    private final Map<PartitionBuffer, PartitionWriter> writers = new HashMap<>();
    private final Set<PartitionWriter> active = new LinkedHashSet<>();
    private final Set<TopicBuffer> unrouted = new HashSet<>();
    private final Map<Endpoint, NodeConnection> watched = new HashMap<>();
    private @Nullable ScheduledFuture<?> timer;
    private @Nullable TidelineException abort;
    private boolean warnedOfNoCluster;
    private volatile boolean refusing;

    Sender(
            ClientLoop loop,
            ClientSettings client,
            ProducerSettings settings,
            BufferPool bufferPool,
            ClientCounters counters) {
        this.loop = loop;
        this.client = client;
        this.settings = settings;
        this.bufferPool = bufferPool;
        this.counters = counters;
        this.nodes = new ConnectionPool(loop, client, counters);
        this.metadata = new ClientMetadata(loop, nodes, client.metadataMaxAge(), settings.createsTopics());
        this.ids = new ProducerIdManager(loop, nodes, this::passSoon);
        this.compressor = new CompressionThreads(settings.compressionThreads(), this::passSoon);
    }

    void start() {
        metadata.listen(() -> {
            warnOfNoCluster();
            topics.values().forEach(topic -> topic.learn(metadata.topic(topic.name())));
            pass();
            // The next record for a missing topic then gets a fresh look.
            metadata.forgetIf(topic -> metadata.faultOf(topic) != null);
        });
        metadata.refresh();
        if (settings.idempotent() && settings.transactionalId() == null) {
            ids.current();
        }
    }

    /** For any thread. */
    TopicBuffer bufferOf(String topic) {
        TopicBuffer known = topics.get(topic);
        return known != null
                ? known
                : topics.computeIfAbsent(
                        ArgumentChecks.name("A topic's name", topic),
                        name -> new TopicBuffer(name, settings, bufferPool, this));
    }

    /** For any thread. */
    void wake(TopicBuffer topic) {
        wakeUps.add(() -> unrouted.add(topic));
        passSoon();
    }

    /** For any thread. */
    void wake(PartitionBuffer buffer) {
        wakeUps.add(() -> active.add(writers.computeIfAbsent(buffer, this::newWriter)));
        passSoon();
    }

    /** For any thread. A record that is not refused is seen by the next flush, which takes each topic's lock. */
    void refuseMore() {
        refusing = true;
    }

    /** For any thread. To be asked under the lock of the topic that is added to. */
    boolean isRefusing() {
        return refusing;
    }

    /** For any thread. Batches are sent without lingering until the returned task has been run. */
    Runnable suspendLinger() {
        flushesInProgress.incrementAndGet();
        passSoon();
        return flushesInProgress::decrementAndGet;
    }

    /** Completes when every record that has been added so far has ended. */
    CompletableFuture<?> flushed() {
        return ClientLoop.all(topics.values().stream().map(TopicBuffer::routed).toList())
                .thenComposeAsync(
                        routed -> {
                            runWakeUps();
                            return ClientLoop.all(active.stream()
                                    .map(PartitionWriter::flushed)
                                    .toList());
                        },
                        loop);
    }

    /** Fails all that is left. */
    void abort() {
        discard(new TidelineException("The producer was closed before the record was acknowledged."));
        compressor.close();
        nodes.close();
    }

    void discard(TidelineException cause) {
        abort = cause;
        pass();
        abort = null;
    }

    /** Waits for a cluster that has never answered as long as a record would. */
    CompletableFuture<NodeConnection> reachCluster() {
        return nodes.reach(settings.deliveryTimeout());
    }

    /** For any thread. */
    public Executor compressor() {
        return compressor;
    }

    ConnectionPool nodes() {
        return nodes;
    }

    /**
     * Between transactions, when nothing is unfinished. With a new id or epoch, every partition's sequence numbers
     * start again.
     */
    void useProducerIdentity(ProducerIdentity producer) {
        if (ids.adopt(producer)) {
            writers.clear();
        }
    }

    /** Or a wrong address would show only when the first record has timed out. */
    private void warnOfNoCluster() {
        UnreachableException unreachable = nodes.unreachable();
        if (unreachable != null && !warnedOfNoCluster) {
            warnedOfNoCluster = true;
            LOG.warn(
                    "{} Records wait for it for {}.",
                    unreachable.getMessage(),
                    Durations.describe(settings.deliveryTimeout()));
        }
    }

    private PartitionWriter newWriter(PartitionBuffer buffer) {
        return new PartitionWriter(
                buffer,
                settings.idempotent()
                        ? new Sequencer(ids::current, ids::retire, settings.transactionalId() != null)
                        : null,
                settings.deliveryTimeout(),
                bufferPool,
                counters);
    }

    private void passSoon() {
        if (!passIsComing.getAndSet(true)) {
            loop.execute(this::pass);
        }
    }

    private void runWakeUps() {
        for (Runnable item = wakeUps.poll(); item != null; item = wakeUps.poll()) {
            item.run();
        }
    }

    private void pass() {
        passIsComing.set(false);
        runWakeUps();
        long now = System.nanoTime();
        unrouted.removeIf(topic -> topic.route(metadata, now, abort));
        unrouted.forEach(topic -> lookUp(topic.name()));
        runWakeUps();

        boolean hurries = flushesInProgress.get() > 0;
        long waitNanos = TICK_NANOS;
        ByLeader compressible = new ByLeader();
        ByLeader sendable = new ByLeader();
        for (PartitionWriter writer : active) {
            Endpoint leader = expireAndFindLeader(writer, now);
            if (leader == null || nodes.load(leader, ConnectionPool.Purpose.DATA) >= PartitionWriter.MAX_IN_FLIGHT) {
                continue;
            }
            long untilNanos = writer.nanosUntilSendable(leader, now);
            if (untilNanos == 0) {
                // In this order, since a sender that fills the batch starts its compression at any moment.
                boolean needsCompression = writer.needsCompression();
                if (writer.isCompressing()) {
                    continue;
                }
                untilNanos = hurries ? 0 : writer.nanosUntilDue(now);
                (needsCompression ? compressible : sendable).add(leader, writer, untilNanos == 0);
            }
            if (untilNanos != 0) {
                waitNanos = Math.min(waitNanos, untilNanos);
            }
        }
        compressible.forEachDue((leader, ready) -> ready.forEach(PartitionWriter::compress));
        sendable.forEachDue(this::send);
        active.removeIf(PartitionWriter::isIdle);

        if (timer != null) {
            timer.cancel(false);
        }
        if (sendable.isAnyDue()) {
            passSoon();
        } else if (!active.isEmpty() || !unrouted.isEmpty()) {
            timer = loop.schedule(this::pass, Duration.ofNanos(waitNanos));
        }
    }

    /** Fails what can no longer succeed, and returns the leader if there is one. */
    private @Nullable Endpoint expireAndFindLeader(PartitionWriter writer, long now) {
        TopicPartition partition = writer.partition();
        ClientMetadata.Leader leader = metadata.leaderOf(partition);
        Throwable fault = abort;
        if (fault == null && leader == null) {
            fault = metadata.faultOf(partition, writer.waitingSinceNanos(now));
            writer.noteFailure(Objects.requireNonNullElseGet(
                    metadata.lastFailure(),
                    () -> ClientErrors.refusalOf(
                            ErrorCode.LEADER_NOT_AVAILABLE.code(), null, "write to " + partition)));
            lookUp(partition.topic());
        } else if (fault == null && ids.lastFailure() instanceof RefusedException refusal) {
            writer.noteFailure(refusal);
            fault = ClientErrors.isTransient(refusal) ? null : refusal;
            ids.current();
        }
        if (fault != null) {
            writer.failAll(fault);
            return null;
        }
        writer.expire(now);
        return leader == null ? null : leader.address();
    }

    private void lookUp(String topic) {
        metadata.want(topic);
        metadata.refresh();
    }

    private void send(Endpoint leader, List<PartitionWriter> ready) {
        List<OutgoingBatch> batches = new ArrayList<>();
        int bytes = 0;
        for (PartitionWriter writer : ready) {
            ProducerBatch batch;
            try {
                batch = writer.send(leader);
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                writer.failAll(new TidelineException(
                        "Cannot build a batch with compression %s: %s."
                                .formatted(settings.compression(), ClientErrors.causeOf(e)),
                        ClientErrors.causeOf(e)));
                continue;
            }
            batches.add(new OutgoingBatch(writer, batch));
            // Moves to the end of the order, so that a full request leaves out others the next time.
            active.remove(writer);
            active.add(writer);
            bytes += batch.sealed().sizeInBytes();
            if (bytes >= REQUEST_BYTES) {
                break;
            }
        }
        if (batches.isEmpty()) {
            return;
        }
        ProduceRequest request = new ProduceRequest(
                settings.transactionalId(),
                WireTypes.codeOf(settings.acks()),
                client.nodesTimeoutMillis(),
                ByTopic.group(
                        batches,
                        outgoing -> outgoing.writer().partition(),
                        outgoing -> new PartitionProduceData(
                                outgoing.writer().partition().partition(),
                                outgoing.batch().sealed().bytes()),
                        (name, ofTopic) -> new TopicProduceData(name, Message.NO_UUID, ofTopic)));
        NodeConnection connection = nodes.connection(leader, ConnectionPool.Purpose.DATA);
        if (settings.acks() == Acks.NONE && !connection.equals(watched.put(leader, connection))) {
            // With acks=0 there is no response, so a node that does not lead closes the connection.
            connection.failed().thenRun(metadata::refresh);
        }
        RequestTimeouts timeouts = nodes.timeouts()
                .whileLate(late -> metadata.closeIfLeaderMoved(
                        late,
                        batches.stream()
                                .map(outgoing -> outgoing.writer().partition())
                                .toList()));
        long sentNanos = System.nanoTime();
        connection.call(Apis.PRODUCE, request, timeouts).whenComplete((response, failure) -> {
            long now = System.nanoTime();
            counters.produceRequests.increment();
            counters.produceNanos.add(now - sentNanos);
            Function<TopicPartition, ProduceAttempt> attempts =
                    failure != null ? partition -> ProduceAttempt.of(failure) : attemptsIn(response, connection);
            for (OutgoingBatch outgoing : batches) {
                ProduceAttempt attempt = attempts.apply(outgoing.writer().partition());
                if (attempt instanceof ProduceAttempt.Failed failed && ClientErrors.isTransient(failed.cause())) {
                    metadata.refresh();
                }
                outgoing.writer().onAttempt(outgoing.batch(), attempt, now);
            }
            passSoon();
        });
    }

    private Function<TopicPartition, ProduceAttempt> attemptsIn(
            @Nullable ProduceResponse response, NodeConnection from) {
        if (response == null) {
            return partition -> new ProduceAttempt.Written(-1, -1);
        }
        Map<TopicPartition, PartitionProduceResponse> answers = ByTopic.flatten(
                response.responses(),
                TopicProduceResponse::name,
                TopicProduceResponse::partitionResponses,
                PartitionProduceResponse::index);
        return partition -> {
            PartitionProduceResponse answer = answers.get(partition);
            if (answer == null) {
                return new ProduceAttempt.Failed(ByTopic.leftOut(partition), false);
            }
            metadata.onLeaderHint(
                    partition,
                    answer.currentLeader().leaderId(),
                    answer.currentLeader().leaderEpoch());
            return ProduceAttempt.of(partition, answer, from.isTideline());
        };
    }

    /** Writers that are ready for the same step. One whose batch is due takes the others for its node along. */
    private static final class ByLeader {
        private final Map<Endpoint, List<PartitionWriter>> ready = new HashMap<>();
        private final Set<Endpoint> due = new HashSet<>();

        void add(Endpoint leader, PartitionWriter writer, boolean isDue) {
            ready.computeIfAbsent(leader, any -> new ArrayList<>()).add(writer);
            if (isDue) {
                due.add(leader);
            }
        }

        boolean isAnyDue() {
            return !due.isEmpty();
        }

        void forEachDue(BiConsumer<Endpoint, List<PartitionWriter>> step) {
            ready.forEach((leader, writers) -> {
                if (due.contains(leader)) {
                    step.accept(leader, writers);
                }
            });
        }
    }
}
