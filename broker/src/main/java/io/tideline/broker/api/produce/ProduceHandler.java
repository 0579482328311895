package io.tideline.broker.api.produce;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.access.Denials;
import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.coordinator.transaction.TransactionCoordinators;
import io.tideline.coordinator.transaction.TransactionVerifier;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.ProduceRequest;
import io.tideline.protocol.message.ProduceRequest.PartitionProduceData;
import io.tideline.protocol.message.ProduceRequest.TopicProduceData;
import io.tideline.protocol.message.ProduceResponse;
import io.tideline.protocol.message.ProduceResponse.NodeEndpoint;
import io.tideline.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.tideline.protocol.message.ProduceResponse.TopicProduceResponse;
import io.tideline.protocol.record.BatchValidator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Appends batches, and answers when the request's {@code acks} say. */
public final class ProduceHandler implements CheckingHandler<ProduceRequest, ProduceResponse> {
    private static final short ACKS_ALL = -1;
    private static final short ACKS_NONE = 0;
    private static final short ACKS_LEADER = 1;

    private static final int FIRST_VERSION_WITH_ZSTD = 7;
    private static final int FIRST_VERSION_WITH_ABORTABLE = 11;
    private static final int FIRST_VERSION_THAT_ADDS_TO_TRANSACTIONS = 12;
    private static final int FIRST_VERSION_WITH_TOPIC_IDS = 13;

    /** Bounds how long the request of a client that has gone away is kept. One that is still there will try again. */
    private static final int LONGEST_WAIT_MILLIS = 300_000;

    /** A request's timeout is for followers. A write that waits only for the leader's disk gets at least this long. */
    private static final int DISK_WAIT_MILLIS = 30_000;

    private static final Refusal BAD_ACKS = new Refusal(ErrorCode.INVALID_REQUIRED_ACKS, "acks must be 0, 1 or -1.");

    private static final Refusal NOT_ONE_TRANSACTION = new Refusal(
            ErrorCode.INVALID_REQUEST,
            "Transactional batches need a valid transactional id, and one producer id and epoch in a request.");

    private static final Refusal NO_SUCH_ID = new Refusal(ErrorCode.UNKNOWN_TOPIC_ID, "No topic has that id.");
    private static final Refusal TOPIC_DENIED = Denials.of(AclOperation.WRITE, ResourceType.TOPIC);
    private static final Refusal TRANSACTION_DENIED = Denials.of(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID);

    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final Shard shard;
    private final TransactionCoordinators transactions;
    private final CodecThreads codecs;

    private final Counter producedBytes;
    private final Counter failedBatches;

    public ProduceHandler(
            MetadataCache metadata,
            PartitionRouter router,
            Shard shard,
            TransactionCoordinators transactions,
            CodecThreads codecs,
            MeterRegistry meters) {
        this.codecs = codecs;

        this.metadata = metadata;
        this.router = router;
        this.shard = shard;
        this.transactions = transactions;
        this.producedBytes = Counter.builder("tideline.produce.bytes")
                .description("Record bytes written by clients")
                .register(meters);
        this.failedBatches = Counter.builder("tideline.produce.failures")
                .description("Batches answered with an error")
                .register(meters);
    }

    @Override
    public void handle(ProduceRequest request, Rights rights, Exchange<ProduceResponse> exchange) {
        ClusterImage image = metadata.image();
        BatchValidator validator = new BatchValidator();
        List<PartitionWrite> writes = new ArrayList<>();
        String id = request.transactionalId();
        boolean mayTransact =
                id == null || id.isEmpty() || rights.grants(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, id);
        boolean byId = exchange.version() >= FIRST_VERSION_WITH_TOPIC_IDS;
        for (TopicProduceData topicData : request.topicData()) {
            Topic topic = (byId ? image.topic(topicData.topicId()) : image.topic(topicData.name())).orElse(null);
            String name = topic == null ? topicData.name() : topic.name();
            Refusal refusal = mayTransact ? check(name, topic != null, byId, rights) : TRANSACTION_DENIED;
            for (PartitionProduceData data : topicData.partitionData()) {
                PartitionWrite write = new PartitionWrite(name, topic, data);
                if (refusal != null) {
                    write.refuse(refusal);
                } else if (request.acks() < ACKS_ALL || request.acks() > ACKS_LEADER) {
                    write.refuse(BAD_ACKS);
                } else {
                    write.validate(validator, metadata, exchange.version() >= FIRST_VERSION_WITH_ZSTD);
                }
                writes.add(write);
            }
        }
        Produce produce = new Produce(request, writes, exchange);
        if (writes.stream().anyMatch(PartitionWrite::needsInflating)) {
            produce.holdLaterRequests();
            codecs.inflate(
                    () -> produce.offTheLoop(() -> writes.forEach(write -> write.inflate(validator)), produce::recode));
        } else {
            produce.recode();
        }
    }

    /** The id of a topic that the caller may not describe is answered like an unknown id. */
    private static @Nullable Refusal check(String name, boolean exists, boolean byId, Rights rights) {
        if (byId && !exists) {
            return NO_SUCH_ID;
        }
        if (rights.grants(AclOperation.WRITE, ResourceType.TOPIC, name)) {
            return null;
        }
        return byId && !rights.sees(name) ? NO_SUCH_ID : TOPIC_DENIED;
    }

    /** One request, which passes from thread to thread, and belongs to the shard's loop from {@link #loadProducers} on. */
    private final class Produce {
        private final ProduceRequest request;
        private final List<PartitionWrite> writes;
        private final Exchange<ProduceResponse> exchange;
        private Runnable unpinProducers = () -> {};
        private Runnable resumeLaterRequests = () -> {};
        private CodecThreads.@Nullable Room room;
        private int uncommitted;
        private Runnable cancelTimeout = () -> {};

        Produce(ProduceRequest request, List<PartitionWrite> writes, Exchange<ProduceResponse> exchange) {
            this.request = request;
            this.writes = writes;
            this.exchange = exchange;
        }

        void holdLaterRequests() {
            resumeLaterRequests = exchange.holdLaterRequests();
        }

        void offTheLoop(Runnable work, Runnable next) {
            try {
                long startNanos = System.nanoTime();
                work.run();
                exchange.spendTime(System.nanoTime() - startNanos);
                next.run();
            } catch (RuntimeException | OutOfMemoryError failure) {
                release();
                exchange.fail(failure);
            }
        }

        void recode() {
            long wantedBytes = 0;
            for (PartitionWrite write : writes) {
                wantedBytes += write.roomToRecode();
            }
            if (wantedBytes == 0) {
                enqueueOnShard();
                return;
            }
            holdLaterRequests();
            codecs.compress(wantedBytes, granted -> offTheLoop(() -> recodeIn(granted), this::enqueueOnShard));
        }

        private void recodeIn(CodecThreads.Room granted) {
            room = granted;
            int roomBytes = granted.bytes;
            for (PartitionWrite write : writes) {
                int takenBytes = write.recode(roomBytes);
                exchange.countWithRequest(takenBytes);
                roomBytes -= takenBytes;
            }
        }

        private void enqueueOnShard() {
            shard.whenRoom(this::loadProducers);
            resumeLaterRequests.run();
        }

        private void release() {
            writes.forEach(PartitionWrite::release);
            if (room != null) {
                room.giveBack();
            }
        }

        private void loadProducers() {
            shard.whenProducersLoaded(
                    () -> writes.stream()
                            .flatMap(write -> write.writer().stream())
                            .toList(),
                    unpin -> {
                        unpinProducers = unpin;
                        start();
                    });
        }

        private void start() {
            String id = request.transactionalId();
            List<PartitionWrite> transactional =
                    writes.stream().filter(PartitionWrite::isTransactional).toList();
            if (transactional.isEmpty()) {
                append();
                return;
            }
            ProducerIdAndEpoch identity = transactional.get(0).identity();
            if (id == null
                    || id.isEmpty()
                    || id.length() > TransactionCoordinators.MAX_ID_CHARS
                    || transactional.stream()
                            .anyMatch(write -> !write.identity().equals(identity))) {
                transactional.forEach(write -> write.refuse(NOT_ONE_TRANSACTION));
                append();
                return;
            }
            TransactionVerifier.Writer writer = new TransactionVerifier.Writer(
                    id, identity, exchange.version() >= FIRST_VERSION_THAT_ADDS_TO_TRANSACTIONS);
            transactions
                    .verifier()
                    .verify(
                            writer,
                            transactional.stream().map(PartitionWrite::id).toList(),
                            verdicts -> {
                                transactional.forEach(write -> write.admit(
                                        verdicts.apply(write.id()),
                                        writer.adds(),
                                        exchange.version() >= FIRST_VERSION_WITH_ABORTABLE));
                                append();
                            });
        }

        private void append() {
            boolean awaitsCommit = request.acks() == ACKS_ALL;
            for (PartitionWrite write : writes) {
                producedBytes.increment(write.append(shard, awaitsCommit));
            }
            release();
            unpinProducers.run();
            if (request.acks() == ACKS_NONE
                    || (!awaitsCommit && writes.stream().noneMatch(PartitionWrite::metHandover))) {
                answer();
                return;
            }
            exchange.doneWithRequest();
            cancelTimeout = shard.schedule(this::onFollowersLate, Math.min(request.timeoutMs(), LONGEST_WAIT_MILLIS));
            uncommitted = writes.size() + 1;
            writes.forEach(write -> write.await(this::onOneSettled));
            onOneSettled();
        }

        private void onOneSettled() {
            if (--uncommitted == 0) {
                cancelTimeout.run();
                answer();
            }
        }

        private void onFollowersLate() {
            ClusterImage image = metadata.image();
            if (request.timeoutMs() >= DISK_WAIT_MILLIS
                    || writes.stream().noneMatch(write -> write.waitsForNoFollower(image))) {
                onTimeout();
                return;
            }
            for (PartitionWrite write : writes) {
                if (!write.waitsForNoFollower(image) && write.stopWaiting()) {
                    uncommitted--;
                }
            }
            cancelTimeout = shard.schedule(this::onTimeout, DISK_WAIT_MILLIS - Math.max(0, request.timeoutMs()));
        }

        private void onTimeout() {
            writes.forEach(PartitionWrite::stopWaiting);
            if (metadata.hasController()) {
                answer();
            } else {
                // Another node may lead by now. A client that is told of a timeout tries the same node again, whereas
                // one that loses its connection refreshes its metadata, and either leaves the batch's fate unknown.
                exchange.closeConnection("a write timed out while this node is out of touch with the controller");
            }
        }

        private void answer() {
            Refusal anyRefusal = null;
            for (PartitionWrite write : writes) {
                if (write.refusal() != null) {
                    anyRefusal = write.refusal();
                    failedBatches.increment();
                }
            }
            if (request.acks() != ACKS_NONE) {
                exchange.respond(response());
            } else if (anyRefusal == null) {
                exchange.respondNothing();
            } else {
                exchange.closeConnection("a batch sent with acks=0 was refused with " + anyRefusal.error());
            }
        }

        private ProduceResponse response() {
            Iterator<PartitionWrite> inRequestOrder = writes.iterator();
            Set<NodeInfo> newLeaders = new LinkedHashSet<>();
            List<TopicProduceResponse> topics = new ArrayList<>();
            for (TopicProduceData topic : request.topicData()) {
                List<PartitionProduceResponse> answers = new ArrayList<>();
                while (answers.size() < topic.partitionData().size()) {
                    PartitionWrite write = inRequestOrder.next();
                    LeaderLookup.Redirect redirect = write.redirect(router);
                    if (redirect != null) {
                        newLeaders.add(redirect.leader());
                    }
                    answers.add(write.toResponse(redirect));
                }
                topics.add(new TopicProduceResponse(topic.name(), topic.topicId(), answers));
            }
            return ProduceResponse.builder()
                    .responses(topics)
                    .nodeEndpoints(newLeaders.stream()
                            .flatMap(node -> node.endpointOn(exchange.caller().listener()).stream()
                                    .map(at -> new NodeEndpoint(
                                            node.id(), at.host(), at.port(), ClusterDescription.rackOf(node))))
                            .toList())
                    .build();
        }
    }
}
