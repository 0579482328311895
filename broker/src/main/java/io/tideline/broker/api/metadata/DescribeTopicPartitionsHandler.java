package io.tideline.broker.api.metadata;

import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.DescribeTopicPartitionsRequest;
import io.tideline.protocol.message.DescribeTopicPartitionsResponse;
import io.tideline.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponsePartition;
import io.tideline.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponseTopic;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Shows who leads and holds each partition, a page at a time and in order of name. */
final class DescribeTopicPartitionsHandler
        implements CheckingHandler<DescribeTopicPartitionsRequest, DescribeTopicPartitionsResponse> {
    private final MetadataCache metadata;
    private final PartitionRouter router;
    private final int maxPartitions;

    DescribeTopicPartitionsHandler(MetadataCache metadata, PartitionRouter router, int maxPartitions) {
        this.metadata = metadata;
        this.router = router;
        this.maxPartitions = maxPartitions;
    }

    @Override
    public void handle(
            DescribeTopicPartitionsRequest request, Rights rights, Exchange<DescribeTopicPartitionsResponse> exchange) {
        ClusterImage image = metadata.image();
        List<String> named = request.topics().stream()
                .map(DescribeTopicPartitionsRequest.TopicRequest::name)
                .toList();
        DescribeTopicPartitionsRequest.Cursor from = request.cursor();
        if (from != null && (from.partitionIndex() < 0 || !(named.isEmpty() || named.contains(from.topicName())))) {
            exchange.respond(new DescribeTopicPartitionsResponse(
                    0,
                    named.stream()
                            .map(name -> missing(name, ErrorCode.INVALID_REQUEST))
                            .toList(),
                    null));
            return;
        }
        Iterator<String> names = (named.isEmpty()
                        ? image.topics().stream().map(Topic::name).filter(rights::sees)
                        : named.stream())
                .filter(name -> from == null || name.compareTo(from.topicName()) >= 0)
                .sorted()
                .distinct()
                .iterator();

        List<DescribeTopicPartitionsResponseTopic> topics = new ArrayList<>();
        DescribeTopicPartitionsResponse.Cursor next = null;
        int room = Math.max(1, Math.min(maxPartitions, request.responsePartitionLimit()));
        while (next == null && names.hasNext()) {
            String name = names.next();
            Topic topic = image.topic(name).orElse(null);
            if (room == 0) {
                next = new DescribeTopicPartitionsResponse.Cursor(name, 0);
            } else if (!rights.grants(AclOperation.DESCRIBE, ResourceType.TOPIC, name)) {
                topics.add(missing(name, ErrorCode.TOPIC_AUTHORIZATION_FAILED));
            } else if (topic == null) {
                topics.add(missing(
                        name,
                        TopicNames.check(name).isPresent()
                                ? ErrorCode.INVALID_TOPIC_EXCEPTION
                                : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION));
            } else {
                int count = topic.partitions().size();
                int first = from != null && from.topicName().equals(name) ? Math.min(count, from.partitionIndex()) : 0;
                int endExclusive = first + Math.min(room, count - first);
                topics.add(describe(image, topic, first, endExclusive, rights));
                room -= endExclusive - first;
                next = endExclusive < count ? new DescribeTopicPartitionsResponse.Cursor(name, endExclusive) : null;
            }
        }
        exchange.respond(new DescribeTopicPartitionsResponse(0, topics, next));
    }

    /** No replica outside the ISR is ever eligible to lead, so those two lists are empty. */
    private DescribeTopicPartitionsResponseTopic describe(
            ClusterImage image, Topic topic, int first, int endExclusive, Rights rights) {
        return new DescribeTopicPartitionsResponseTopic(
                ErrorCode.NONE.code(),
                topic.name(),
                topic.id(),
                InternalTopic.named(topic.name()).isPresent(),
                IntStream.range(first, endExclusive)
                        .mapToObj(index -> PartitionView.of(router, image, topic, index))
                        .map(view -> new DescribeTopicPartitionsResponsePartition(
                                ErrorCode.NONE.code(),
                                view.index(),
                                view.leader(),
                                view.leaderEpoch(),
                                view.replicas(),
                                view.isr(),
                                List.of(),
                                List.of(),
                                view.offline()))
                        .toList(),
                rights.operationsOn(ResourceType.TOPIC, topic.name()));
    }

    private static DescribeTopicPartitionsResponseTopic missing(String name, ErrorCode error) {
        return DescribeTopicPartitionsResponseTopic.builder()
                .errorCode(error.code())
                .name(name)
                .build();
    }
}
