package io.tideline.coordinator.offsets;

import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import io.tideline.protocol.message.OffsetDeleteResponse;
import io.tideline.protocol.message.OffsetDeleteResponse.OffsetDeleteResponsePartition;
import io.tideline.protocol.message.OffsetDeleteResponse.OffsetDeleteResponseTopic;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the requests that commit, fetch and delete one group's offsets. */
public final class OffsetRequests {
    /** Each record repeats the group's id and the topic's name, so a commit can be far larger than its request. */
    private static final int MAX_COMMIT_BYTES = 16 << 20;

    private static final int BYTES_PER_OFFSET = 80;
    private static final long NO_OFFSET = -1;

    private final GroupOffsetStore offsets;
    private final GroupContext context;

    public OffsetRequests(GroupOffsetStore offsets) {
        this.offsets = offsets;
        this.context = offsets.context;
    }

    public void commit(
            OffsetCommitRequest request,
            @Nullable TransactionalWriter writer,
            ErrorCode refusal,
            Consumer<OffsetCommitResponse> reply) {
        Map<NamedPartition, OffsetCommit> accepted = new LinkedHashMap<>();
        IdentityHashMap<OffsetCommitRequestPartition, ErrorCode> refused = new IdentityHashMap<>();
        long nowMillis = context.host().nowMillis();
        long firstCommitMillis = offsets.firstCommitMillis().orElse(nowMillis);
        long bytes = 0;
        for (OffsetCommitRequestTopic topic : request.topics()) {
            for (OffsetCommitRequestPartition asked : topic.partitions()) {
                NamedPartition partition = new NamedPartition(topic.name(), asked.partitionIndex());
                String metadata = Objects.requireNonNullElse(asked.committedMetadata(), "");
                UUID topicId = topicIdOf(partition).orElse(null);
                if (topicId == null) {
                    refused.put(asked, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
                } else if (!topic.topicId().equals(Message.NO_UUID)
                        && !topic.topicId().equals(topicId)) {
                    // The topic has been deleted and created again since the id was looked up.
                    refused.put(asked, ErrorCode.UNKNOWN_TOPIC_ID);
                } else if (refusal == ErrorCode.NONE
                        && metadata.length() > context.config().maxMetadataChars()) {
                    refused.put(asked, ErrorCode.OFFSET_METADATA_TOO_LARGE);
                } else {
                    accepted.put(
                            partition,
                            new OffsetCommit(
                                    topicId,
                                    asked.committedOffset(),
                                    asked.committedLeaderEpoch(),
                                    metadata,
                                    nowMillis,
                                    firstCommitMillis));
                    bytes += BYTES_PER_OFFSET
                            + offsets.groupId.length()
                            + topic.name().length()
                            + metadata.length();
                }
            }
        }
        Consumer<ErrorCode> answer = error ->
                reply.accept(GroupErrorResponses.toCommit(request, asked -> refused.getOrDefault(asked, error)));
        if (refusal != ErrorCode.NONE || bytes > MAX_COMMIT_BYTES) {
            answer.accept(refusal != ErrorCode.NONE ? refusal : ErrorCode.INVALID_COMMIT_OFFSET_SIZE);
        } else {
            offsets.commit(accepted, writer, outcome -> answer.accept(outcome.error));
        }
    }

    /**
     * Returns all of the group's offsets if {@code topics} is null. A partition is answered once, however often it is
     * named.
     */
    public List<OffsetFetchResponseTopics> fetch(@Nullable List<OffsetFetchRequestTopics> topics, boolean onlyStable) {
        Set<NamedPartition> unstable = onlyStable ? offsets.unstable() : Set.of();
        Stream<NamedPartition> asked = topics == null
                ? Stream.concat(offsets.partitions().stream(), unstable.stream())
                        .distinct()
                : topics.stream()
                        .flatMap(topic ->
                                topic.partitionIndexes().stream().map(index -> new NamedPartition(topic.name(), index)))
                        .distinct();
        return asked
                .collect(Collectors.groupingBy(
                        NamedPartition::topic,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                partition -> fetch(partition, unstable.contains(partition)), Collectors.toList())))
                .entrySet()
                .stream()
                .map(topic -> new OffsetFetchResponseTopics(
                        topic.getKey(),
                        context.host()
                                .image()
                                .topic(topic.getKey())
                                .map(Topic::id)
                                .orElse(Message.NO_UUID),
                        topic.getValue()))
                .toList();
    }

    /** Refuses to delete the offsets of subscribed topics, in which members would lose their position. */
    public void delete(OffsetDeleteRequest request, Set<String> subscribed, Consumer<OffsetDeleteResponse> reply) {
        Set<NamedPartition> accepted = new TreeSet<>();
        List<OffsetDeleteResponseTopic> topics = new ArrayList<>();
        for (OffsetDeleteRequestTopic topic : request.topics()) {
            List<OffsetDeleteResponsePartition> answers = new ArrayList<>();
            for (OffsetDeleteRequestPartition asked : topic.partitions()) {
                NamedPartition partition = new NamedPartition(topic.name(), asked.partitionIndex());
                ErrorCode error = ErrorCode.NONE;
                if (topicIdOf(partition).isEmpty()) {
                    error = ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
                } else if (subscribed.contains(topic.name())) {
                    error = ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC;
                } else {
                    accepted.add(partition);
                }
                answers.add(new OffsetDeleteResponsePartition(partition.index(), error.code()));
            }
            topics.add(new OffsetDeleteResponseTopic(topic.name(), answers));
        }
        offsets.delete(
                accepted,
                outcome -> reply.accept(
                        outcome == Outcome.DONE
                                ? OffsetDeleteResponse.builder().topics(topics).build()
                                : GroupErrorResponses.toOffsetDelete(outcome.error)));
    }

    private OffsetFetchResponsePartitions fetch(NamedPartition partition, boolean isUnstable) {
        OffsetFetchResponsePartitions.Builder answer = OffsetFetchResponsePartitions.builder()
                .partitionIndex(partition.index())
                .committedOffset(NO_OFFSET);
        if (isUnstable) {
            return answer.errorCode(ErrorCode.UNSTABLE_OFFSET_COMMIT.code()).build();
        }
        offsets.get(partition)
                .ifPresent(found -> answer.committedOffset(found.offset())
                        .committedLeaderEpoch(found.leaderEpoch())
                        .metadata(found.metadata()));
        return answer.build();
    }

    private Optional<UUID> topicIdOf(NamedPartition partition) {
        return context.host()
                .image()
                .topic(partition.topic())
                .filter(topic -> partition.index() >= 0
                        && partition.index() < topic.partitions().size())
                .map(Topic::id);
    }
}
