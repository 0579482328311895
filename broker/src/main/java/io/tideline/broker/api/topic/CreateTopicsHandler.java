package io.tideline.broker.api.topic;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.api.config.SettingSources;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsRequest.CreatableTopic;
import io.tideline.protocol.message.CreateTopicsResponse;
import io.tideline.protocol.message.CreateTopicsResponse.CreatableTopicConfigs;
import io.tideline.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes new topics to the controller, which checks them, and answers once every live node can serve them. */
final class CreateTopicsHandler implements ApiHandler<CreateTopicsRequest, CreateTopicsResponse> {
    private final MetadataCache metadata;
    private final ControlPlane control;
    private final int defaultPartitions;
    private final SettingSources sources;

    CreateTopicsHandler(MetadataCache metadata, ControlPlane control, int defaultPartitions, SettingSources sources) {
        this.metadata = metadata;
        this.control = control;
        this.defaultPartitions = defaultPartitions;
        this.sources = sources;
    }

    @Override
    public void handle(CreateTopicsRequest request, Exchange<CreateTopicsResponse> exchange) {
        List<TopicSpec> topics = new ArrayList<>();
        Map<String, Integer> charged = new HashMap<>();
        List<TopicOutcome> refusedHere = new ArrayList<>();
        for (CreatableTopic asked : request.topics()) {
            TopicSpec topic = toNewTopic(asked);
            if (topic.assignments().size() != asked.assignments().size()) {
                Refusal why = new Refusal(ErrorCode.INVALID_REPLICA_ASSIGNMENT, "A partition is assigned twice.");
                refusedHere.add(new TopicOutcome.Refused(asked.name(), null, why));
            } else if (request.validateOnly()
                    || metadata.image().topic(topic.name()).isPresent()) {
                topics.add(topic);
            } else if (exchange.admitMutations(partitionsOf(topic))) {
                topics.add(topic);
                charged.merge(topic.name(), partitionsOf(topic), Integer::sum);
            } else {
                refusedHere.add(new TopicOutcome.Refused(asked.name(), null, AsyncResponses.OVER_MUTATION_QUOTA));
            }
        }
        AsyncResponses.respondWhen(
                control.createTopics(topics, request.validateOnly(), AsyncResponses.timeout(request.timeoutMs())),
                exchange,
                outcomes -> {
                    List<CreatableTopicResult> results = new ArrayList<>();
                    for (TopicOutcome outcome : outcomes) {
                        results.add(toResult(outcome));
                        if (outcome instanceof TopicOutcome.Refused && charged.containsKey(outcome.name())) {
                            exchange.refundMutations(charged.remove(outcome.name()));
                        }
                    }
                    refusedHere.forEach(outcome -> results.add(toResult(outcome)));
                    return CreateTopicsResponse.builder()
                            .topics(results.stream().distinct().toList())
                            .build();
                });
    }

    /** None for a count that the controller will refuse. */
    private int partitionsOf(TopicSpec topic) {
        int count = topic.partitions() == TopicSpec.DEFAULT ? defaultPartitions : topic.partitions();
        return !topic.assignments().isEmpty()
                ? topic.assignments().size()
                : count < 0 || count > TopicLimits.MAX_NEW_PARTITIONS ? 0 : count;
    }

    private static TopicSpec toNewTopic(CreatableTopic topic) {
        Map<Integer, List<Integer>> assignments = new LinkedHashMap<>();
        topic.assignments().forEach(partition -> assignments.put(partition.partitionIndex(), partition.brokerIds()));
        Map<String, @Nullable String> configs = new LinkedHashMap<>();
        topic.configs().forEach(config -> configs.put(config.name(), config.value()));
        return new TopicSpec(topic.name(), topic.numPartitions(), topic.replicationFactor(), assignments, configs);
    }

    private CreatableTopicResult toResult(TopicOutcome outcome) {
        CreatableTopicResult.Builder result = CreatableTopicResult.builder()
                .name(Objects.requireNonNull(outcome.name()))
                .topicId(Objects.requireNonNullElse(outcome.id(), Message.NO_UUID))
                .errorMessage(null);
        if (outcome instanceof TopicOutcome.Refused refused) {
            result.errorCode(refused.refusal().error().code())
                    .errorMessage(refused.refusal().message());
        } else if (outcome instanceof TopicOutcome.Done done) {
            result.numPartitions(done.partitions())
                    .replicationFactor((short) done.replicas())
                    .configs(sources.ofTopic(done.config(), done.replicas()).stream()
                            .map(setting -> new CreatableTopicConfigs(
                                    setting.name(), setting.value(), false, setting.source(), false))
                            .toList());
        }
        return result.build();
    }
}
