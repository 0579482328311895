package io.tideline.broker.api.group;

import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.access.TopicIds;
import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.message.OffsetFetchResponse;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartition;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopic;
import io.tideline.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the committed offsets of one group or of several. */
final class OffsetFetchHandler implements CheckingHandler<OffsetFetchRequest, OffsetFetchResponse> {
    private static final int FIRST_VERSION_WITH_GROUP_ERROR = 2;
    private static final int FIRST_VERSION_WITH_SEVERAL = 8;
    private static final int FIRST_VERSION_WITH_TOPIC_IDS = 10;

    private final Shard shard;
    private final GroupCoordinators groups;
    private final TopicIds topicIds;

    OffsetFetchHandler(Shard shard, GroupCoordinators groups, TopicIds topicIds) {
        this.topicIds = topicIds;
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(OffsetFetchRequest request, Rights rights, Exchange<OffsetFetchResponse> exchange) {
        shard.execute(() -> AsyncResponses.respond(
                exchange.version() >= FIRST_VERSION_WITH_SEVERAL
                        ? fetchSeveral(request, rights, exchange.version() >= FIRST_VERSION_WITH_TOPIC_IDS)
                        : fetchOne(request, rights, exchange.version()),
                exchange));
    }

    private CompletableFuture<OffsetFetchResponse> fetchSeveral(
            OffsetFetchRequest request, Rights rights, boolean byId) {
        // Duplicates are dropped, since each could return all of a group's offsets.
        Set<String> seen = new HashSet<>();
        List<CompletableFuture<OffsetFetchResponseGroup>> found = request.groups().stream()
                .filter(group -> seen.add(group.groupId()))
                .map(group -> byId
                        ? fetchById(group, request.requireStable(), rights)
                        : fetch(group, request.requireStable(), rights))
                .toList();
        return CompletableFuture.allOf(found.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> OffsetFetchResponse.builder()
                        .groups(found.stream().map(CompletableFuture::join).toList())
                        .build());
    }

    private CompletableFuture<OffsetFetchResponse> fetchOne(OffsetFetchRequest request, Rights rights, int version) {
        List<OffsetFetchRequestTopic> asked = request.topics();
        return fetch(
                        OffsetFetchRequestGroup.builder()
                                .groupId(request.groupId())
                                .topics(
                                        asked == null
                                                ? null
                                                : asked.stream()
                                                        .map(topic -> new OffsetFetchRequestTopics(
                                                                topic.name(),
                                                                Message.NO_UUID,
                                                                topic.partitionIndexes()))
                                                        .toList())
                                .build(),
                        request.requireStable(),
                        rights)
                .thenApply(group -> inOlderForm(group, asked, version));
    }

    private static OffsetFetchResponse inOlderForm(
            OffsetFetchResponseGroup group, @Nullable List<OffsetFetchRequestTopic> asked, int version) {
        Stream<OffsetFetchResponseTopic> topics =
                group.errorCode() != ErrorCode.NONE.code() && version < FIRST_VERSION_WITH_GROUP_ERROR && asked != null
                        ? asked.stream().map(topic -> refused(topic, group.errorCode()))
                        : group.topics().stream().map(OffsetFetchHandler::inOlderForm);
        return OffsetFetchResponse.builder()
                .errorCode(group.errorCode())
                .topics(topics.toList())
                .build();
    }

    private CompletableFuture<OffsetFetchResponseGroup> fetchById(
            OffsetFetchRequestGroup asked, boolean onlyStable, Rights rights) {
        List<OffsetFetchRequestTopics> topics = asked.topics();
        if (topics == null) {
            return fetch(asked, onlyStable, rights);
        }
        List<OffsetFetchRequestTopics> named = new ArrayList<>();
        List<OffsetFetchResponseTopics> unknown = new ArrayList<>();
        for (OffsetFetchRequestTopics topic : topics) {
            topicIds.nameOf(topic.topicId(), rights)
                    .ifPresentOrElse(
                            name -> named.add(
                                    new OffsetFetchRequestTopics(name, topic.topicId(), topic.partitionIndexes())),
                            () -> unknown.add(new OffsetFetchResponseTopics(
                                    "",
                                    topic.topicId(),
                                    topic.partitionIndexes().stream()
                                            .map(index -> new OffsetFetchResponsePartitions(
                                                    index, -1, -1, "", ErrorCode.UNKNOWN_TOPIC_ID.code()))
                                            .toList())));
        }
        return fetch(
                        new OffsetFetchRequestGroup(asked.groupId(), asked.memberId(), asked.memberEpoch(), named),
                        onlyStable,
                        rights)
                .thenApply(group -> group.errorCode() != ErrorCode.NONE.code()
                        ? group
                        : new OffsetFetchResponseGroup(
                                group.groupId(),
                                Stream.concat(group.topics().stream(), unknown.stream())
                                        .toList(),
                                group.errorCode()));
    }

    private CompletableFuture<OffsetFetchResponseGroup> fetch(
            OffsetFetchRequestGroup asked, boolean onlyStable, Rights rights) {
        String groupId = asked.groupId();
        OffsetFetchResponseGroup.Builder answer =
                OffsetFetchResponseGroup.builder().groupId(groupId);
        if (!rights.grants(AclOperation.DESCRIBE, ResourceType.GROUP, groupId)) {
            return CompletableFuture.completedFuture(answer.errorCode(ErrorCode.GROUP_AUTHORIZATION_FAILED.code())
                    .build());
        }
        CompletableFuture<OffsetFetchResponseGroup> answered = new CompletableFuture<>();
        groups.withCurrent(
                groupId,
                coordinator -> {
                    ErrorCode error = coordinator.checkFetch(groupId, asked.memberId(), asked.memberEpoch());
                    answer.errorCode(error.code());
                    if (error == ErrorCode.NONE) {
                        answer.topics(coordinator.fetch(groupId, asked.topics(), onlyStable).stream()
                                .filter(topic -> asked.topics() != null || rights.sees(topic.name()))
                                .map(topic -> rights.grants(AclOperation.DESCRIBE, ResourceType.TOPIC, topic.name())
                                        ? topic
                                        : denied(topic))
                                .toList());
                    }
                    answered.complete(answer.build());
                },
                error -> answered.complete(answer.errorCode(error.code()).build()));
        return answered;
    }

    private static OffsetFetchResponseTopics denied(OffsetFetchResponseTopics topic) {
        return new OffsetFetchResponseTopics(
                topic.name(),
                topic.topicId(),
                topic.partitions().stream()
                        .map(one -> new OffsetFetchResponsePartitions(
                                one.partitionIndex(), -1, -1, "", ErrorCode.TOPIC_AUTHORIZATION_FAILED.code()))
                        .toList());
    }

    private static OffsetFetchResponseTopic inOlderForm(OffsetFetchResponseTopics topic) {
        return new OffsetFetchResponseTopic(
                topic.name(),
                topic.partitions().stream()
                        .map(one -> new OffsetFetchResponsePartition(
                                one.partitionIndex(),
                                one.committedOffset(),
                                one.committedLeaderEpoch(),
                                one.metadata(),
                                one.errorCode()))
                        .toList());
    }

    private static OffsetFetchResponseTopic refused(OffsetFetchRequestTopic topic, short errorCode) {
        return new OffsetFetchResponseTopic(
                topic.name(),
                topic.partitionIndexes().stream()
                        .map(index -> new OffsetFetchResponsePartition(index, -1, -1, "", errorCode))
                        .toList());
    }
}
