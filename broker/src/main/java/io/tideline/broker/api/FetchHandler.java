package io.tideline.broker.api;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Lookup;
import io.tideline.broker.partition.Partitions;
import io.tideline.log.replication.Role;
import io.tideline.log.segment.ReadRange;
import io.tideline.log.segment.Records;
import io.tideline.log.store.ReplicaLog;
import io.tideline.metadata.access.Operation;
import io.tideline.metadata.access.ResourceType;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchRequest.FetchPartition;
import io.tideline.protocol.message.FetchRequest.FetchTopic;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FetchResponse.NodeEndpoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads committed batches, and waits for more if there are too few. */
final class FetchHandler implements CheckingHandler<FetchRequest, FetchResponse> {
    /** Bounds the memory that one connection's answer takes, its first batch aside. */
    private static final int MAX_RESPONSE_BYTES = 16 << 20;

    static final byte READ_COMMITTED = 1;

    private static final int FIRST_VERSION_WITH_TOPIC_IDS = 13;

    /** kafka-python 2.0.2 asks at this version, and fails on an answer of empty batches alone. */
    private static final int LAST_VERSION_THAT_NEEDS_A_RECORD = 4;

    private final Partitions partitions;
    private final ReadFailures readFailures;
    private final Counter fetchedBytes;

    FetchHandler(Partitions partitions, ReadFailures readFailures, MeterRegistry meters) {
        this.partitions = partitions;
        this.readFailures = readFailures;
        this.fetchedBytes = meters.counter("tideline.fetch.bytes");
    }

    @Override
    public void handle(FetchRequest request, Rights rights, Exchange<FetchResponse> exchange) {
        // Every answer has session id 0, which declines a session, so no request can continue one.
        if (request.sessionEpoch() > 0) {
            exchange.respond(FetchResponse.builder()
                    .errorCode(ErrorCode.FETCH_SESSION_ID_NOT_FOUND.code())
                    .build());
            return;
        }
        partitions.loop().execute(new Fetch(request, rights, exchange)::start);
    }

    /**
     * One request, on the partitions' loop. It makes passes over its partitions in the order that they were asked for, one
     * read at a time, since each may take only what those before it have left of the response.
     */
    private final class Fetch {
        private final FetchRequest request;
        private final Rights rights;
        private final Exchange<FetchResponse> exchange;
        private final int maxBytes;
        private final List<PartitionRead> reads = new ArrayList<>();
        private final Runnable watcher = this::requestPass;
        private @Nullable Future<?> timeout;

        private int bytes;

        /** These must not end the wait: a client that cannot pass them would ask again at once. */
        private int hollowBytes;

        private boolean waitIsOver;
        private boolean passUnderWay;

        Fetch(FetchRequest request, Rights rights, Exchange<FetchResponse> exchange) {
            this.rights = rights;
            this.request = request;
            this.exchange = exchange;
            this.maxBytes = Math.max(0, Math.min(request.maxBytes(), MAX_RESPONSE_BYTES));
        }

        void start() {
            ClusterImage image = partitions.image();
            boolean byId = exchange.version() >= FIRST_VERSION_WITH_TOPIC_IDS;
            Set<PartitionId> seen = new HashSet<>();
            for (FetchTopic asked : request.topics()) {
                Optional<Topic> topic = byId ? image.topic(asked.topicId()) : image.topic(asked.topic());
                ErrorCode error = byId ? checkId(topic) : checkName(asked.topic());
                for (FetchPartition partition : asked.partitions()) {
                    PartitionRead read = new PartitionRead(partition, request.isolationLevel() == READ_COMMITTED);
                    PartitionId id = topic.map(known -> new PartitionId(known.id(), partition.partition()))
                            .orElse(null);
                    if (error != ErrorCode.NONE) {
                        read.fail(error);
                    } else if (id == null) {
                        read.fail(byId ? ErrorCode.UNKNOWN_TOPIC_ID : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
                    } else if (seen.add(id)) {
                        read.locate(partitions, id, request.rackId());
                    } else {
                        read.fail(ErrorCode.INVALID_REQUEST);
                    }
                    reads.add(read);
                }
            }
            waitIsOver = request.maxWaitMs() <= 0 || reads.isEmpty();
            passUnderWay = true;
            passFrom(0);
        }

        private ErrorCode checkName(String name) {
            return rights.grants(Operation.READ, ResourceType.TOPIC, name)
                    ? ErrorCode.NONE
                    : ErrorCode.TOPIC_AUTHORIZATION_FAILED;
        }

        /** The id of a topic that the caller may not see is like one that no topic has. */
        private ErrorCode checkId(Optional<Topic> topic) {
            if (topic.isEmpty()) {
                return ErrorCode.UNKNOWN_TOPIC_ID;
            }
            ErrorCode error = checkName(topic.get().name());
            return error == ErrorCode.NONE || rights.sees(topic.get().name()) ? error : ErrorCode.UNKNOWN_TOPIC_ID;
        }

        /** Deferred, so that one pass serves all the partitions that a turn of the loop has moved on. */
        private void requestPass() {
            if (!passUnderWay) {
                passUnderWay = true;
                partitions.loop().execute(() -> passFrom(0));
            }
        }

        private void passFrom(int first) {
            for (int i = first; i < reads.size(); ) {
                PartitionRead read = reads.get(i);
                read.recheck(partitions);
                if (!read.hasUnread() || (bytes >= maxBytes && bytes > 0)) {
                    i++;
                    continue;
                }
                ReplicaLog log = Objects.requireNonNull(read.source()).log();
                ReadRange range = read.nextRange(
                        exchange.reserve(bytes, Math.min(maxBytes - bytes, read.roomBytes())), bytes == 0);
                if (!log.isInMemory(range.offset())) {
                    readDisk(log, range, i);
                    return;
                }
                i = add(i, log.readMemory(range));
            }
            endPass();
        }

        private void readDisk(ReplicaLog log, ReadRange range, int position) {
            PartitionRead read = reads.get(position);
            log.readDisk(range, records -> passFrom(add(position, records)), failure -> {
                read.fail(readFailures.report(log.name(), failure));
                passFrom(position + 1);
            });
        }

        /** Returns the position at which the pass goes on. */
        private int add(int position, Records records) {
            PartitionRead read = reads.get(position);
            if (PartitionRead.isHollow(records.bytes())) {
                if (read.skips(records, exchange.version() <= LAST_VERSION_THAT_NEEDS_A_RECORD)) {
                    return position;
                }
                hollowBytes += records.bytes().readableBytes();
            }
            bytes += records.bytes().readableBytes();
            read.add(records);
            return position + 1;
        }

        private void endPass() {
            // Once more, as a pass that waited for the disk was not watching those it had already been by.
            reads.forEach(read -> read.recheck(partitions));
            if (waitIsOver
                    || bytes - hollowBytes >= request.minBytes()
                    || reads.stream().anyMatch(read -> read.isSettled() || read.hasUnread())) {
                answer();
                return;
            }
            exchange.reserve(bytes, 0);
            passUnderWay = false;
            if (timeout == null) {
                timeout = partitions.loop().schedule(this::stopWaiting, request.maxWaitMs());
                forEachSource(source -> source.watch(watcher));
                exchange.onDisconnect(() -> partitions.loop().execute(this::stopWaiting));
            }
        }

        private void stopWaiting() {
            waitIsOver = true;
            requestPass();
        }

        /** Leaves the last pass under way for good, so that no other starts. */
        private void answer() {
            if (timeout != null) {
                timeout.cancel(false);
                forEachSource(source -> source.unwatch(watcher));
            }
            fetchedBytes.increment(bytes);
            List<FetchableTopicResponse> topics = new ArrayList<>();
            int first = 0;
            for (FetchTopic topic : request.topics()) {
                List<PartitionRead> ofTopic =
                        reads.subList(first, first + topic.partitions().size());
                first += ofTopic.size();
                topics.add(new FetchableTopicResponse(
                        topic.topic(),
                        topic.topicId(),
                        ofTopic.stream()
                                .map(read -> read.toResponse(partitions.hasController()))
                                .toList()));
            }
            exchange.respond(FetchResponse.builder()
                    .responses(topics)
                    .nodeEndpoints(newLeaders())
                    .build());
        }

        private List<NodeEndpoint> newLeaders() {
            return reads.stream()
                    .map(PartitionRead::redirect)
                    .filter(Objects::nonNull)
                    .map(Lookup.Redirect::leader)
                    .distinct()
                    .flatMap(node -> node.endpointOn(exchange.caller().listener()).stream()
                            .map(at -> new NodeEndpoint(node.id(), at.host(), at.port(), ClusterFacts.rackOf(node))))
                    .toList();
        }

        private void forEachSource(Consumer<Role> action) {
            reads.stream().map(PartitionRead::source).filter(Objects::nonNull).forEach(action);
        }
    }
}
