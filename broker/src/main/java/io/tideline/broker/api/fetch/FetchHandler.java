package io.tideline.broker.api.fetch;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.api.ClusterDescription;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.shard.ReplicaReader;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FetchResponse.NodeEndpoint;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads committed batches, and waits for more if there are too few. */
public final class FetchHandler implements CheckingHandler<FetchRequest, FetchResponse> {

    public static final byte READ_COMMITTED = 1;

    private static final int FIRST_VERSION_WITH_TOPIC_IDS = 13;

    /** kafka-python 2.0.2 asks at this version, and fails on an answer of empty batches alone. */
    private static final int LAST_VERSION_THAT_NEEDS_A_RECORD = 4;

    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final Shard shard;
    private final int maxResponseBytes;
    private final FetchOverflow overflow;
    private final Counter fetchedBytes;
    private final FetchSessionCache sessions;

    /** {@code maxResponseBytes} bounds the memory that one connection's answer takes, its first batch aside. */
    public FetchHandler(
            MetadataCache metadata,
            PartitionRouter router,
            Shard shard,
            int maxResponseBytes,
            FetchSessionCache sessions,
            MeterRegistry meters) {
        this.metadata = metadata;
        this.router = router;
        this.shard = shard;
        this.sessions = sessions;
        this.maxResponseBytes = maxResponseBytes;
        this.overflow = new FetchOverflow(router, shard);
        this.fetchedBytes = Counter.builder("tideline.fetch.bytes")
                .description("Record bytes read by clients")
                .register(meters);
    }

    @Override
    public void handle(FetchRequest request, Rights rights, Exchange<FetchResponse> exchange) {
        shard.execute(() -> {
            FetchSessionCache.Outcome outcome = sessions.admit(
                    request, exchange.caller().principal(), exchange.version() >= FIRST_VERSION_WITH_TOPIC_IDS);
            if (outcome instanceof FetchSessionCache.Granted granted) {
                new Fetch(request, granted, rights, exchange).start();
            } else if (outcome instanceof FetchSessionCache.Refused refused) {
                exchange.respond(FetchResponse.builder()
                        .errorCode(refused.error().code())
                        .build());
            }
        });
    }

    /**
     * One request, on the shard's loop. It makes passes over its partitions in the order that they became due, one
     * read at a time, since each may take only what those before it have left of the response.
     */
    private final class Fetch {
        private final FetchRequest request;
        private final Rights rights;
        private final Exchange<FetchResponse> exchange;
        private final int maxBytes;
        private final FetchSession session;
        private final boolean isFirst;
        private final List<PartitionRead> reads = new ArrayList<>();

        /** The session's entry for each of the reads, in the same order. */
        private final Set<FetchSession.Slot> slots = new LinkedHashSet<>();

        private final Runnable endWait = this::stopWaiting;
        private @Nullable Runnable cancelTimeout;

        private int bytes;

        /** Empty batches do not count towards {@code minBytes}: a client that cannot skip them would ask again at once. */
        private int emptyBatchBytes;

        /** A read has found no room in the response. To learn the same of each further partition would take a read each. */
        private boolean isFull;

        private boolean waitIsOver;
        private boolean passUnderWay;

        /**
         * What a pass waits for before it reads: its own start, and a leadership check for each offset past a log's
         * end.
         */
        private int unlocated;

        Fetch(
                FetchRequest request,
                FetchSessionCache.Granted granted,
                Rights rights,
                Exchange<FetchResponse> exchange) {
            this.session = granted.session();
            this.isFirst = granted.isFirst();
            this.rights = rights;
            this.request = request;
            this.exchange = exchange;
            this.maxBytes = Math.max(0, Math.min(request.maxBytes(), maxResponseBytes));
        }

        void start() {
            if (!metadata.hasController()) {
                // Another node may lead by now, so even idle partitions must be checked before they are reported
                // unchanged.
                session.wakeAll();
            }
            session.onDue(this::requestPass);
            waitIsOver = request.maxWaitMs() <= 0 || session.size() == 0;
            passUnderWay = true;
            startPass();
        }

        private void startPass() {
            unlocated = 1;
            for (FetchSession.Slot slot : session.takeDue()) {
                if (slots.add(slot)) {
                    PartitionRead read = locate(slot);
                    reads.add(read);
                    if (read.isPastTheEnd()) {
                        unlocated++;
                        read.reader().confirmPastTheEnd(() -> shard.execute(this::onLocated));
                    }
                }
            }
            onLocated();
        }

        private void onLocated() {
            if (--unlocated == 0) {
                passFrom(0);
            }
        }

        private PartitionRead locate(FetchSession.Slot slot) {
            Optional<Topic> topic = session.byId
                    ? metadata.image().topic(slot.key.topicId())
                    : metadata.image().topic(slot.key.topic());
            ErrorCode error = session.byId ? checkId(topic) : checkName(slot.key.topic());
            PartitionRead read = new PartitionRead(slot.asked, request.isolationLevel() == READ_COMMITTED);
            if (error != ErrorCode.NONE) {
                read.refuse(error);
            } else if (topic.isEmpty()) {
                read.refuse(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
            } else if (slot.isRepeated()) {
                read.refuse(ErrorCode.INVALID_REQUEST);
            } else {
                read.locate(shard, router, new PartitionId(topic.get().id(), slot.key.partition()), request.rackId());
            }
            return read;
        }

        private ErrorCode checkName(String name) {
            return rights.grants(AclOperation.READ, ResourceType.TOPIC, name)
                    ? ErrorCode.NONE
                    : ErrorCode.TOPIC_AUTHORIZATION_FAILED;
        }

        /** The id of a topic that the caller may not describe is answered like an unknown id. */
        private ErrorCode checkId(Optional<Topic> topic) {
            if (topic.isEmpty()) {
                return ErrorCode.UNKNOWN_TOPIC_ID;
            }
            ErrorCode error = checkName(topic.get().name());
            return error == ErrorCode.NONE || rights.sees(topic.get().name()) ? error : ErrorCode.UNKNOWN_TOPIC_ID;
        }

        /** Deferred, so that one pass serves all the partitions that advance in one turn of the loop. */
        private void requestPass() {
            if (!passUnderWay) {
                passUnderWay = true;
                shard.execute(this::startPass);
            }
        }

        private void passFrom(int first) {
            for (int i = first; i < reads.size(); ) {
                PartitionRead read = reads.get(i);
                read.recheck(router);
                if (!read.hasUnread() || (bytes > 0 && (isFull || bytes >= maxBytes))) {
                    i++;
                    continue;
                }
                ReplicaReader reader = read.reader();
                ReadRange range =
                        reader.nextRange(exchange.reserve(bytes, Math.min(maxBytes - bytes, read.roomBytes())));
                if (!reader.isInMemory()) {
                    readDisk(range, i);
                    return;
                }
                Records records = reader.readMemory(range);
                if (overflows(i, records)) {
                    return;
                }
                i = add(i, records);
            }
            endPass();
        }

        private void readDisk(ReadRange range, int position) {
            PartitionRead read = reads.get(position);
            read.reader()
                    .readDisk(
                            range,
                            records -> {
                                if (!overflows(position, records)) {
                                    isFull |= !records.bytes().isReadable() && range.maxBytes() < read.roomBytes();
                                    passFrom(add(position, records));
                                }
                            },
                            () -> passFrom(position + 1));
        }

        /**
         * Whether the response's first batch did not fit. A client gets that one anyway, and the pass goes on from
         * there.
         */
        private boolean overflows(int position, Records records) {
            if (bytes > 0 || records.bytes().isReadable()) {
                return false;
            }
            overflow.read(
                    reads.get(position),
                    exchange,
                    new FetchOverflow.Continuation(
                            batch -> passFrom(add(position, batch)), () -> passFrom(position + 1), this::answer));
            return true;
        }

        /** Returns the position at which the pass goes on. */
        private int add(int position, Records records) {
            PartitionRead read = reads.get(position);
            if (EmptyBatches.areAll(records.bytes())) {
                if (read.skips(records, exchange.version() <= LAST_VERSION_THAT_NEEDS_A_RECORD)) {
                    return position;
                }
                emptyBatchBytes += records.bytes().readableBytes();
            }
            bytes += records.bytes().readableBytes();
            read.add(records);
            return position + 1;
        }

        private void endPass() {
            // Again, since a pass that waited for the disk was not watching the partitions that it had already read.
            reads.forEach(read -> read.recheck(router));
            if (waitIsOver
                    || bytes - emptyBatchBytes >= request.minBytes()
                    || reads.stream().anyMatch(read -> read.isSettled() || read.hasUnread())
                    || (bytes > 0 && !overflow.mayWaitWithRecords(endWait))) {
                answer();
                return;
            }
            exchange.reserve(bytes, 0);
            passUnderWay = false;
            forEachRead((slot, read) -> slot.watch(read.reader()));
            if (session.hasDue()) {
                requestPass();
            }
            if (cancelTimeout == null) {
                cancelTimeout = shard.schedule(endWait, request.maxWaitMs());

                exchange.onInterrupt(() -> shard.execute(endWait));
            }
        }

        private void stopWaiting() {
            waitIsOver = true;
            requestPass();
        }

        /** Leaves {@link #passUnderWay} set, so that no other pass starts. */
        private void answer() {
            if (cancelTimeout != null) {
                cancelTimeout.run();
                overflow.forget(endWait);
            }
            List<FetchableTopicResponse> topics = new ArrayList<>();
            forEachRead((slot, read) -> {
                FetchResponse.PartitionData data = read.toResponse(exchange.version());
                count(read, data);
                if (slot.settle(read, data) || isFirst) {
                    partitionsOf(slot.key, topics).add(data);
                }
            });
            // Otherwise the partitions that have just filled the response would fill the next one too.
            forEachRead((slot, read) -> {
                if (read.hasRecords()) {
                    slot.moveToBack();
                }
            });
            sessions.release(session);
            exchange.respond(FetchResponse.builder()
                    .sessionId(session.id)
                    .responses(topics)
                    .nodeEndpoints(newLeaders())
                    .build());
        }

        private List<NodeEndpoint> newLeaders() {
            return reads.stream()
                    .map(PartitionRead::redirect)
                    .filter(Objects::nonNull)
                    .map(LeaderLookup.Redirect::leader)
                    .distinct()
                    .flatMap(node -> node.endpointOn(exchange.caller().listener()).stream()
                            .map(at ->
                                    new NodeEndpoint(node.id(), at.host(), at.port(), ClusterDescription.rackOf(node))))
                    .toList();
        }

        private void count(PartitionRead read, FetchResponse.PartitionData data) {
            if (exchange.isFromClient()
                    && data.records() != null
                    && data.records().isReadable()) {
                fetchedBytes.increment(data.records().readableBytes());
                read.reader().countFetched(data.records().readableBytes());
            }
        }

        private void forEachRead(BiConsumer<FetchSession.Slot, PartitionRead> action) {
            Iterator<PartitionRead> inOrder = reads.iterator();
            slots.forEach(slot -> action.accept(slot, inOrder.next()));
        }
    }

    /** Partitions of one topic that follow each other share its entry. */
    private static List<FetchResponse.PartitionData> partitionsOf(
            FetchSession.Key key, List<FetchableTopicResponse> topics) {
        FetchableTopicResponse last = topics.isEmpty() ? null : topics.get(topics.size() - 1);
        if (last == null || !last.topic().equals(key.topic()) || !last.topicId().equals(key.topicId())) {
            last = new FetchableTopicResponse(key.topic(), key.topicId(), new ArrayList<>());
            topics.add(last);
        }
        return last.partitions();
    }
}
