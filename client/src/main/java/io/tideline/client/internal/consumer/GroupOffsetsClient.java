package io.tideline.client.internal.consumer;

import static java.util.Map.entry;

import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.TransactionIdentity;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.message.TxnOffsetCommitRequest;
import io.tideline.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestPartition;
import io.tideline.protocol.message.TxnOffsetCommitRequest.TxnOffsetCommitRequestTopic;
import io.tideline.protocol.message.TxnOffsetCommitResponse;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponsePartition;
import io.tideline.protocol.message.TxnOffsetCommitResponse.TxnOffsetCommitResponseTopic;
import io.tideline.protocol.wire.Message;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Fetches and commits one group's offsets at its coordinator. Each method is one attempt. Owned by the loop. */
public final class GroupOffsetsClient {
    private final CoordinatorClient coordinator;
    private final String group;

    public GroupOffsetsClient(CoordinatorClient coordinator) {
        this.coordinator = coordinator;
        this.group = coordinator.group();
    }

    /** Those without an offset are left out. */
    CompletableFuture<Map<TopicPartition, FetchPosition>> committed(Collection<TopicPartition> partitions) {
        return fetchOffsets(partitions).thenApply(offsets -> ByTopic.mapValues(offsets, StoredOffset::position));
    }

    /** The same, with their metadata. With null for the partitions, all that have an offset. */
    public CompletableFuture<Map<TopicPartition, StoredOffset>> fetchOffsets(
            @Nullable Collection<TopicPartition> partitions) {
        OffsetFetchRequest request = OffsetFetchRequest.builder()
                .groups(List.of(OffsetFetchRequestGroup.builder()
                        .groupId(group)
                        .topics(
                                partitions == null
                                        ? null
                                        : ByTopic.indexes(
                                                partitions,
                                                (name, ofTopic) ->
                                                        new OffsetFetchRequestTopics(name, Message.NO_UUID, ofTopic)))
                        .build()))
                .requireStable(true)
                .build();
        String task = "read the offsets of group '" + group + "'";
        return coordinator.call(Apis.OFFSET_FETCH, request, response -> {
            OffsetFetchResponseGroup answer = response.groups().get(0);
            ClientErrors.check(answer.errorCode(), null, task);
            Map<TopicPartition, StoredOffset> offsets = new TreeMap<>();
            ByTopic.flatten(
                            answer.topics(),
                            OffsetFetchResponseTopics::name,
                            OffsetFetchResponseTopics::partitions,
                            OffsetFetchResponsePartitions::partitionIndex)
                    .forEach((partition, entry) -> {
                        ClientErrors.check(entry.errorCode(), null, task);
                        if (entry.committedOffset() >= 0) {
                            offsets.put(
                                    partition,
                                    new StoredOffset(
                                            new FetchPosition(entry.committedOffset(), entry.committedLeaderEpoch()),
                                            Objects.requireNonNullElse(entry.metadata(), "")));
                        }
                    });
            return offsets;
        });
    }

    /** Completes with the offsets once all are stored. */
    public CompletableFuture<Map<TopicPartition, StoredOffset>> store(
            MemberGeneration generation, Map<TopicPartition, StoredOffset> offsets) {
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(group)
                .generationIdOrMemberEpoch(generation.id())
                .memberId(generation.memberId())
                .groupInstanceId(generation.instanceId())
                .topics(ByTopic.group(
                        offsets.entrySet(),
                        Map.Entry::getKey,
                        entry -> new OffsetCommitRequestPartition(
                                entry.getKey().partition(),
                                entry.getValue().position().offset(),
                                entry.getValue().position().epoch(),
                                entry.getValue().metadata()),
                        (name, ofTopic) -> new OffsetCommitRequestTopic(name, Message.NO_UUID, ofTopic)))
                .build();
        return coordinator.call(Apis.OFFSET_COMMIT, request, response -> {
            ByTopic.flatten(
                            response.topics(),
                            OffsetCommitResponseTopic::name,
                            OffsetCommitResponseTopic::partitions,
                            OffsetCommitResponsePartition::partitionIndex)
                    .forEach((partition, entry) -> {
                        if (entry.errorCode() != ErrorCode.NONE.code()) {
                            throw commitRefusal(generation, partition, entry.errorCode());
                        }
                    });
            return offsets;
        });
    }

    /** The same, as a part of a transaction. */
    CompletableFuture<Map<TopicPartition, StoredOffset>> storeIn(
            TransactionIdentity transaction, MemberGeneration generation, Map<TopicPartition, StoredOffset> offsets) {
        TxnOffsetCommitRequest request = TxnOffsetCommitRequest.builder()
                .transactionalId(transaction.transactionalId())
                .producerId(transaction.producer().id())
                .producerEpoch(transaction.producer().epoch())
                .groupId(group)
                .generationIdOrMemberEpoch(generation.id())
                .memberId(generation.memberId())
                .groupInstanceId(generation.instanceId())
                .topics(ByTopic.group(
                        offsets.entrySet(),
                        Map.Entry::getKey,
                        entry -> new TxnOffsetCommitRequestPartition(
                                entry.getKey().partition(),
                                entry.getValue().position().offset(),
                                entry.getValue().position().epoch(),
                                entry.getValue().metadata()),
                        (name, ofTopic) -> new TxnOffsetCommitRequestTopic(name, Message.NO_UUID, ofTopic)))
                .build();
        return coordinator.call(Apis.TXN_OFFSET_COMMIT, request, (TxnOffsetCommitResponse response) -> {
            ByTopic.flatten(
                            response.topics(),
                            TxnOffsetCommitResponseTopic::name,
                            TxnOffsetCommitResponseTopic::partitions,
                            TxnOffsetCommitResponsePartition::partitionIndex)
                    .forEach((partition, entry) -> {
                        if (entry.errorCode() != ErrorCode.NONE.code()) {
                            throw commitRefusal(generation, partition, entry.errorCode());
                        }
                    });
            return offsets;
        });
    }

    private TidelineException commitRefusal(MemberGeneration generation, TopicPartition partition, short code) {
        String task = "commit an offset of %s for group '%s'".formatted(partition, group);
        // From version 9 Kafka says this to a member whose group it has forgotten.
        ErrorCode error =
                code == ErrorCode.GROUP_ID_NOT_FOUND.code() ? ErrorCode.ILLEGAL_GENERATION : ErrorCode.of(code);
        if (error == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION) {
            // Not worth retrying: every later commit would wait behind that for a deleted topic.
            return new UnknownTopicException(
                    partition.topic(), "Cannot %s: there is no such partition.".formatted(task));
        }
        if (!MemberGeneration.isFencing(error)) {
            return ClientErrors.refusalOf(code, null, task);
        }
        return ClientErrors.refusal(
                error,
                "Cannot %s: %s."
                        .formatted(
                                task,
                                generation.equals(MemberGeneration.NONE)
                                        ? "the group has members, which have to stop first"
                                        : "the group has gone on without this member"));
    }
}
