package io.tideline.metadata.image;

import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.ReceiptRecord;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import java.util.UUID;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PVector;
import org.pcollections.TreePVector;

/**
 * What recent calls did to topics, so that a call that is sent again after a controller change gets its first answer
 * instead of "already exists" or "unknown". Immutable; the oldest calls are forgotten whole.
 */
record RequestReceipts(PMap<UUID, PVector<TopicOutcome.Done>> byRequest, PVector<UUID> oldestFirst, int count) {
    static final RequestReceipts NONE = new RequestReceipts(HashTreePMap.empty(), TreePVector.empty(), 0);

    /** Room for the largest call and as much again, so that the call being written is never the one forgotten. */
    private static final int MAX_COUNT = 2 * TopicLimits.MAX_TOPICS_PER_REQUEST;

    PVector<TopicOutcome.Done> of(UUID requestId) {
        return byRequest.getOrDefault(requestId, TreePVector.empty());
    }

    RequestReceipts plus(UUID requestId, TopicOutcome.Done topic) {
        RequestReceipts next = new RequestReceipts(
                byRequest.plus(requestId, of(requestId).plus(topic)),
                byRequest.containsKey(requestId) ? oldestFirst : oldestFirst.plus(requestId),
                count + 1);
        return next.count > MAX_COUNT ? next.minusOldest() : next;
    }

    Stream<ReceiptRecord> encode() {
        return oldestFirst.stream()
                .flatMap(requestId -> of(requestId).stream()
                        .map(topic -> ReceiptRecord.newBuilder()
                                .setRequestId(Ids.encode(requestId))
                                .setTopic(topic.encode())
                                .build()));
    }

    private RequestReceipts minusOldest() {
        UUID oldest = oldestFirst.get(0);
        return new RequestReceipts(
                byRequest.minus(oldest),
                oldestFirst.minus(0),
                count - of(oldest).size());
    }
}
