package io.tideline.client.internal.consumer;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of an incremental fetch session (KIP-227) with one node, in which a request names only the
 * partitions that have changed. Owned by the loop.
 */
final class FetchSessionHandler {
    /** With fewer there is little to save, and a node has room for only so many sessions. */
    private static final int FEWEST_PARTITIONS = 32;

    private static final int NO_ID = 0;
    private static final int FIRST_EPOCH = 0;
    private static final int FINAL_EPOCH = -1;

    private record Key(UUID topicId, int partition) {}

    private Map<Key, FetchRequest.FetchPartition> known = Map.of();
    private int id = NO_ID;
    private int epoch = FIRST_EPOCH;

    /**
     * Completes a request for some topics. One call of {@link #onAnswer} must follow.
     *
     * @param needsEveryAnswer whether partitions with nothing new must be answered too
     */
    FetchRequest narrow(FetchRequest.Builder request, List<FetchRequest.FetchTopic> topics, boolean needsEveryAnswer) {
        Map<Key, FetchRequest.FetchPartition> before = known;
        known = new HashMap<>();
        topics.forEach(topic -> topic.partitions()
                .forEach(partition -> known.put(new Key(topic.topicId(), partition.partition()), partition)));
        request.sessionId(id);
        if (known.size() < FEWEST_PARTITIONS) {
            return request.sessionEpoch(FINAL_EPOCH).topics(topics).build();
        }
        if (needsEveryAnswer || epoch == FIRST_EPOCH) {
            epoch = FIRST_EPOCH;
            return request.sessionEpoch(epoch).topics(topics).build();
        }
        List<FetchRequest.FetchTopic> changed = topics.stream()
                .map(topic -> new FetchRequest.FetchTopic(
                        topic.topic(),
                        topic.topicId(),
                        topic.partitions().stream()
                                .filter(partition ->
                                        !partition.equals(before.get(new Key(topic.topicId(), partition.partition()))))
                                .toList()))
                .filter(topic -> !topic.partitions().isEmpty())
                .toList();
        List<FetchRequest.ForgottenTopic> forgotten = before.keySet().stream()
                .filter(key -> !known.containsKey(key))
                .collect(Collectors.groupingBy(Key::topicId, Collectors.mapping(Key::partition, Collectors.toList())))
                .entrySet()
                .stream()
                .map(topic -> new FetchRequest.ForgottenTopic("", topic.getKey(), topic.getValue()))
                .toList();
        return request.sessionEpoch(epoch)
                .topics(changed)
                .forgottenTopicsData(forgotten)
                .build();
    }

    /** Null stands for no answer. The next request then replaces the session, whatever has become of it. */
    void onAnswer(@Nullable FetchResponse response) {
        if (response == null || response.errorCode() != ErrorCode.NONE.code()) {
            epoch = FIRST_EPOCH;
        } else {
            id = response.sessionId();
            epoch = id == NO_ID || epoch == Integer.MAX_VALUE ? FIRST_EPOCH : epoch + 1;
        }
    }

    /** Whether an error means only that the node has no such session any more. */
    static boolean isLost(FetchResponse response) {
        return response.errorCode() == ErrorCode.FETCH_SESSION_ID_NOT_FOUND.code()
                || response.errorCode() == ErrorCode.INVALID_FETCH_SESSION_EPOCH.code();
    }
}
