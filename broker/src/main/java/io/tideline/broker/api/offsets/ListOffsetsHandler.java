package io.tideline.broker.api.offsets;

import io.tideline.broker.api.fetch.FetchHandler;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.shard.OffsetQuery;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import io.tideline.protocol.record.TimestampedOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds a partition's earliest or latest offset, the first record at or after a timestamp, or the greatest timestamp. */
public final class ListOffsetsHandler implements ApiHandler<ListOffsetsRequest, ListOffsetsResponse> {
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long MAX_TIMESTAMP = -3;
    private static final long EARLIEST_LOCAL = -4;

    /** It and those below it ask about remote storage. */
    private static final long LATEST_TIERED = -5;

    private static final int FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE = 5;

    /** The first version that has each of the special times from {@link #MAX_TIMESTAMP} down. */
    private static final Map<Long, Integer> FIRST_VERSIONS =
            Map.of(MAX_TIMESTAMP, 7, EARLIEST_LOCAL, 8, LATEST_TIERED, 9, -6L, 11);

    private record Key(String topic, int partition) implements Comparable<Key> {
        /** Keeps the hash table fast even if a client sends keys that collide. */
        @Override
        public int compareTo(Key other) {
            return Comparator.comparing(Key::topic)
                    .thenComparingInt(Key::partition)
                    .compare(this, other);
        }
    }

    private final PartitionRouter router;
    private final Shard shard;

    public ListOffsetsHandler(PartitionRouter router, Shard shard) {
        this.router = router;
        this.shard = shard;
    }

    @Override
    public void handle(ListOffsetsRequest request, Exchange<ListOffsetsResponse> exchange) {
        shard.execute(() -> new Search(exchange).run(request));
    }

    /** One request, on the shard's loop. Lookups by time go to the disk, and come back in any order. */
    private final class Search {
        private final Exchange<ListOffsetsResponse> exchange;
        private final List<ListOffsetsTopicResponse> topics = new ArrayList<>();
        private int unfinished = 1;
        private boolean onlyCommitted;

        Search(Exchange<ListOffsetsResponse> exchange) {
            this.exchange = exchange;
        }

        void run(ListOffsetsRequest request) {
            onlyCommitted = request.isolationLevel() == FetchHandler.READ_COMMITTED;
            Set<Key> repeated = repeatedIn(request);
            for (ListOffsetsTopic topic : request.topics()) {
                List<ListOffsetsPartitionResponse> answers = new ArrayList<>();
                topics.add(new ListOffsetsTopicResponse(topic.name(), answers));
                for (ListOffsetsPartition asked : topic.partitions()) {
                    int place = answers.size();
                    answers.add(noOffset(asked, ErrorCode.INVALID_REQUEST));
                    if (!repeated.contains(new Key(topic.name(), asked.partitionIndex()))) {
                        unfinished++;
                        find(topic.name(), asked, answer -> {
                            answers.set(place, answer);
                            finishOne();
                        });
                    }
                }
            }
            finishOne();
        }

        private void finishOne() {
            if (--unfinished == 0) {
                exchange.respond(ListOffsetsResponse.builder().topics(topics).build());
            }
        }

        private void find(String topic, ListOffsetsPartition asked, Consumer<ListOffsetsPartitionResponse> answer) {
            long timestamp = asked.timestamp();
            if (timestamp < EARLIEST
                    && exchange.version() < FIRST_VERSIONS.getOrDefault(timestamp, Integer.MAX_VALUE)) {
                answer.accept(noOffset(asked, ErrorCode.UNSUPPORTED_VERSION));
                return;
            }
            LeaderLookup lookup = router.find(topic, asked.partitionIndex(), asked.currentLeaderEpoch());
            if (lookup instanceof LeaderLookup.NotLed notLed) {
                answer.accept(noOffset(asked, notLed.error()));
            } else if (timestamp <= LATEST_TIERED) {
                answer.accept(noOffset(asked, ErrorCode.NONE));
            } else {
                shard.findOffset(
                        ((LeaderLookup.Led) lookup).partition(),
                        new OffsetQuery(kindOf(timestamp), timestamp, onlyCommitted),
                        result -> answer.accept(result.found()
                                .map(record -> found(asked, record))
                                .orElseGet(() -> noOffset(asked, errorForVersion(result.error())))));
            }
        }

        private ErrorCode errorForVersion(ErrorCode error) {
            return error == ErrorCode.OFFSET_NOT_AVAILABLE
                            && exchange.version() < FIRST_VERSION_WITH_OFFSET_NOT_AVAILABLE
                    ? ErrorCode.LEADER_NOT_AVAILABLE
                    : error;
        }
    }

    private static OffsetQuery.Kind kindOf(long timestamp) {
        if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
            return OffsetQuery.Kind.EARLIEST;
        }
        if (timestamp == LATEST) {
            return OffsetQuery.Kind.LATEST;
        }
        return timestamp == MAX_TIMESTAMP ? OffsetQuery.Kind.MAX_TIMESTAMP : OffsetQuery.Kind.AT_TIME;
    }

    private static Set<Key> repeatedIn(ListOffsetsRequest request) {
        Set<Key> seen = new HashSet<>();
        Set<Key> repeated = new HashSet<>();
        for (ListOffsetsTopic topic : request.topics()) {
            for (ListOffsetsPartition partition : topic.partitions()) {
                Key key = new Key(topic.name(), partition.partitionIndex());
                if (!seen.add(key)) {
                    repeated.add(key);
                }
            }
        }
        return repeated;
    }

    private static ListOffsetsPartitionResponse found(ListOffsetsPartition asked, TimestampedOffset record) {
        return new ListOffsetsPartitionResponse(
                asked.partitionIndex(),
                ErrorCode.NONE.code(),
                record.timestamp(),
                record.offset(),
                record.leaderEpoch());
    }

    /** An answer with no offset, which without an error means that no record matches. */
    private static ListOffsetsPartitionResponse noOffset(ListOffsetsPartition asked, ErrorCode error) {
        return ListOffsetsPartitionResponse.builder()
                .partitionIndex(asked.partitionIndex())
                .errorCode(error.code())
                .build();
    }
}
