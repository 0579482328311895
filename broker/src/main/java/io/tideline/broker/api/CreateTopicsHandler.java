package io.tideline.broker.api;

import static io.tideline.broker.api.ClusterFacts.NO_TOPIC_ID;

import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.topic.NewTopic;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsRequest.CreatableTopic;
import io.tideline.protocol.message.CreateTopicsResponse;
import io.tideline.protocol.message.CreateTopicsResponse.CreatableTopicConfigs;
import io.tideline.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes new topics to the controller, which checks them, and answers once every live node can serve them. */
final class CreateTopicsHandler implements ApiHandler<CreateTopicsRequest, CreateTopicsResponse> {
    private final ControlPlane control;
    private final Map<String, String> nodeDefaults;

    CreateTopicsHandler(ControlPlane control, Map<String, String> nodeDefaults) {
        this.control = control;
        this.nodeDefaults = nodeDefaults;
    }

    @Override
    public void handle(CreateTopicsRequest request, Exchange<CreateTopicsResponse> exchange) {
        List<NewTopic> topics = new ArrayList<>();
        List<TopicOutcome> refusedHere = new ArrayList<>();
        for (CreatableTopic asked : request.topics()) {
            NewTopic topic = toNewTopic(asked);
            if (topic.assignments().size() == asked.assignments().size()) {
                topics.add(topic);
            } else {
                Refusal why = new Refusal(ErrorCode.INVALID_REPLICA_ASSIGNMENT, "A partition is assigned twice.");
                refusedHere.add(new TopicOutcome.Refused(asked.name(), null, why));
            }
        }
        Replies.respondWhen(
                control.createTopics(topics, request.validateOnly(), Replies.timeout(request.timeoutMs())),
                exchange,
                outcomes -> {
                    List<CreatableTopicResult> results = new ArrayList<>();
                    outcomes.forEach(outcome -> results.add(toResult(outcome)));
                    refusedHere.forEach(outcome -> results.add(toResult(outcome)));
                    return CreateTopicsResponse.builder()
                            .topics(results.stream().distinct().toList())
                            .build();
                });
    }

    private static NewTopic toNewTopic(CreatableTopic topic) {
        Map<Integer, List<Integer>> assignments = new LinkedHashMap<>();
        topic.assignments().forEach(partition -> assignments.put(partition.partitionIndex(), partition.brokerIds()));
        Map<String, @Nullable String> configs = new LinkedHashMap<>();
        topic.configs().forEach(config -> configs.put(config.name(), config.value()));
        return new NewTopic(topic.name(), topic.numPartitions(), topic.replicationFactor(), assignments, configs);
    }

    private CreatableTopicResult toResult(TopicOutcome outcome) {
        CreatableTopicResult.Builder result = CreatableTopicResult.builder()
                .name(Objects.requireNonNull(outcome.name()))
                .topicId(Objects.requireNonNullElse(outcome.id(), NO_TOPIC_ID))
                .errorMessage(null);
        if (outcome instanceof TopicOutcome.Refused refused) {
            result.errorCode(refused.refusal().error().code())
                    .errorMessage(refused.refusal().message());
        } else if (outcome instanceof TopicOutcome.Done done) {
            result.numPartitions(done.partitions())
                    .replicationFactor((short) done.replicas())
                    .configs(done.config().describe(done.replicas(), nodeDefaults).stream()
                            .map(setting -> new CreatableTopicConfigs(
                                    setting.name(),
                                    setting.value(),
                                    false,
                                    ConfigSource.of(setting).code(),
                                    false))
                            .toList());
        }
        return result.build();
    }
}
