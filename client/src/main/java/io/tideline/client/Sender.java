package io.tideline.client;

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
final class Sender {
    private record Load(PartitionWriter writer, Batch batch) {}

    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

    /** While anything is unfinished, a pass at least this often notices expiry and asks again for missing leaders. */
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A request ends with the batch that takes it past this. */
    private static final int REQUEST_BYTES = 2 << 20;

    private final Loop loop;
    private final ClientSettings client;
    private final ProducerSettings settings;
    private final Ledger ledger;
    private final Counts counts;
    private final Nodes nodes;
    private final Metadata metadata;
    private final ProducerIds ids;
    private final Compressor compressor;
    private final Map<String, TopicBuffer> topics = new ConcurrentHashMap<>();
    private final Queue<Runnable> news = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean passIsComing = new AtomicBoolean();
    private final AtomicInteger inAHurry = new AtomicInteger();
    private final Map<PartitionBuffer, PartitionWriter> writers = new HashMap<>();
    private final Set<PartitionWriter> active = new LinkedHashSet<>();
    private final Set<TopicBuffer> unrouted = new HashSet<>();
    private final Map<Endpoint, Connection> watched = new HashMap<>();
    private @Nullable ScheduledFuture<?> timer;
    private @Nullable TidelineException abort;
    private boolean warnedOfNoCluster;
    private volatile boolean refusing;

    Sender(Loop loop, ClientSettings client, ProducerSettings settings, Ledger ledger, Counts counts) {
        this.loop = loop;
        this.client = client;
        this.settings = settings;
        this.ledger = ledger;
        this.counts = counts;
        this.nodes = new Nodes(loop, client, counts);
        this.metadata = new Metadata(loop, nodes, client.metadataMaxAge(), settings.createsTopics());
        this.ids = new ProducerIds(loop, nodes, this::passSoon);
        this.compressor = new Compressor(settings.compressionThreads(), this::passSoon);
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
                        name -> new TopicBuffer(name, settings, ledger, this));
    }

    /** For any thread. */
    void wake(TopicBuffer topic) {
        news.add(() -> unrouted.add(topic));
        passSoon();
    }

    /** For any thread. */
    void wake(PartitionBuffer buffer) {
        news.add(() -> active.add(writers.computeIfAbsent(buffer, this::newWriter)));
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

    /** For any thread. Nothing lingers until the result has been run. */
    Runnable hurry() {
        inAHurry.incrementAndGet();
        passSoon();
        return inAHurry::decrementAndGet;
    }

    /** Completes when every record that has been added so far has ended. */
    CompletableFuture<?> flushed() {
        return Loop.all(topics.values().stream().map(TopicBuffer::routed).toList())
                .thenComposeAsync(
                        routed -> {
                            takeNews();
                            return Loop.all(active.stream()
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
    CompletableFuture<Connection> reachCluster() {
        return nodes.reach(settings.deliveryTimeout());
    }

    /** For any thread. */
    Executor compressor() {
        return compressor;
    }

    Nodes nodes() {
        return nodes;
    }

    /** Between transactions, when nothing is unfinished. Every partition's numbers then start again. */
    void signWith(ProducerIdentity producer) {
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
                ledger,
                counts);
    }

    private void passSoon() {
        if (!passIsComing.getAndSet(true)) {
            loop.execute(this::pass);
        }
    }

    private void takeNews() {
        for (Runnable item = news.poll(); item != null; item = news.poll()) {
            item.run();
        }
    }

    private void pass() {
        passIsComing.set(false);
        takeNews();
        long now = System.nanoTime();
        unrouted.removeIf(topic -> topic.route(metadata, now, abort));
        unrouted.forEach(topic -> lookUp(topic.name()));
        takeNews();

        boolean hurries = inAHurry.get() > 0;
        long waitNanos = TICK_NANOS;
        ByLeader compressible = new ByLeader();
        ByLeader sendable = new ByLeader();
        for (PartitionWriter writer : active) {
            Endpoint leader = tend(writer, now);
            if (leader == null || nodes.load(leader, Nodes.Lane.WORK) >= PartitionWriter.MAX_IN_FLIGHT) {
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
    private @Nullable Endpoint tend(PartitionWriter writer, long now) {
        TopicPartition partition = writer.partition();
        Metadata.Leader leader = metadata.leaderOf(partition);
        Throwable fault = abort;
        if (fault == null && leader == null) {
            fault = metadata.faultOf(partition, writer.waitingSinceNanos(now));
            writer.blame(Objects.requireNonNullElseGet(
                    metadata.obstacle(),
                    () -> ClientErrors.refusalOf(
                            ErrorCode.LEADER_NOT_AVAILABLE.code(), null, "write to " + partition)));
            lookUp(partition.topic());
        } else if (fault == null && ids.obstacle() instanceof RefusedException refusal) {
            writer.blame(refusal);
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
        List<Load> loads = new ArrayList<>();
        int bytes = 0;
        for (PartitionWriter writer : ready) {
            Batch batch;
            try {
                batch = writer.send(leader);
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                writer.failAll(new TidelineException(
                        "Cannot build a batch with compression %s: %s."
                                .formatted(settings.compression(), ClientErrors.causeOf(e)),
                        ClientErrors.causeOf(e)));
                continue;
            }
            loads.add(new Load(writer, batch));
            // To the back of the line, so that a full request leaves out others the next time.
            active.remove(writer);
            active.add(writer);
            bytes += batch.sealed().sizeInBytes();
            if (bytes >= REQUEST_BYTES) {
                break;
            }
        }
        if (loads.isEmpty()) {
            return;
        }
        ProduceRequest request = new ProduceRequest(
                settings.transactionalId(),
                WireTypes.codeOf(settings.acks()),
                client.nodesTimeoutMillis(),
                ByTopic.group(
                        loads,
                        load -> load.writer().partition(),
                        load -> new PartitionProduceData(
                                load.writer().partition().partition(),
                                load.batch().sealed().bytes()),
                        (name, ofTopic) -> new TopicProduceData(name, Message.NO_UUID, ofTopic)));
        Connection connection = nodes.connection(leader, Nodes.Lane.WORK);
        if (settings.acks() == Acks.NONE && !connection.equals(watched.put(leader, connection))) {
            // With no answers, closing the connection is how a node says that it does not lead.
            connection.failed().thenRun(metadata::refresh);
        }
        Patience patience = nodes.patience()
                .whileLate(late -> metadata.follow(
                        late,
                        loads.stream().map(load -> load.writer().partition()).toList()));
        long sentNanos = System.nanoTime();
        connection.call(Apis.PRODUCE, request, patience).whenComplete((response, failure) -> {
            long now = System.nanoTime();
            counts.produceRequests.increment();
            counts.produceNanos.add(now - sentNanos);
            Function<TopicPartition, Attempt> attempts =
                    failure != null ? partition -> Attempt.of(failure) : attemptsIn(response, connection);
            for (Load load : loads) {
                Attempt attempt = attempts.apply(load.writer().partition());
                if (attempt instanceof Attempt.Failed failed && ClientErrors.isTransient(failed.cause())) {
                    metadata.refresh();
                }
                load.writer().onAttempt(load.batch(), attempt, now);
            }
            passSoon();
        });
    }

    private Function<TopicPartition, Attempt> attemptsIn(@Nullable ProduceResponse response, Connection from) {
        if (response == null) {
            return partition -> new Attempt.Written(-1, -1);
        }
        Map<TopicPartition, PartitionProduceResponse> answers = ByTopic.flatten(
                response.responses(),
                TopicProduceResponse::name,
                TopicProduceResponse::partitionResponses,
                PartitionProduceResponse::index);
        return partition -> {
            PartitionProduceResponse answer = answers.get(partition);
            if (answer == null) {
                return new Attempt.Failed(ByTopic.leftOut(partition), false);
            }
            metadata.hint(
                    partition,
                    answer.currentLeader().leaderId(),
                    answer.currentLeader().leaderEpoch());
            return Attempt.of(partition, answer, from.isTideline());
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
