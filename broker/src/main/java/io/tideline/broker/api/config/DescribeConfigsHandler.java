package io.tideline.broker.api.config;

import io.tideline.broker.config.SettingType;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DescribeConfigsRequest;
import io.tideline.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import io.tideline.protocol.message.DescribeConfigsResponse;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResourceResult;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** Shows the settings of topics and of this node, and its log levels. */
final class DescribeConfigsHandler implements ApiHandler<DescribeConfigsRequest, DescribeConfigsResponse> {
    private final Supplier<ClusterImage> images;
    private final int nodeId;
    private final SettingSources sources;
    private final BrokerLoggers loggers;

    DescribeConfigsHandler(Supplier<ClusterImage> images, int nodeId, SettingSources sources, BrokerLoggers loggers) {
        this.images = images;
        this.nodeId = nodeId;
        this.sources = sources;
        this.loggers = loggers;
    }

    @Override
    public void handle(DescribeConfigsRequest request, Exchange<DescribeConfigsResponse> exchange) {
        Set<List<Object>> seen = new HashSet<>();
        List<DescribeConfigsResult> results = request.resources().stream()
                // Each mention of a node would bring back hundreds of settings.
                .filter(resource -> seen.add(List.of(resource.resourceType(), resource.resourceName())))
                .map(resource -> switch (resource.resourceType()) {
                    case ConfigResources.TOPIC -> describeTopic(request, resource);
                    case ConfigResources.BROKER, ConfigResources.BROKER_LOGGER -> describeNode(request, resource);
                    default ->
                        refuse(
                                resource,
                                ErrorCode.INVALID_REQUEST,
                                "Only topics, brokers and their loggers have settings to show.");
                })
                .toList();
        exchange.respond(DescribeConfigsResponse.builder().results(results).build());
    }

    private DescribeConfigsResult describeTopic(DescribeConfigsRequest request, DescribeConfigsResource resource) {
        String name = resource.resourceName();
        Topic topic = images.get().topic(name).orElse(null);
        if (topic == null) {
            Refusal why = TopicNames.check(name)
                    .orElseGet(() ->
                            new Refusal(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic '" + name + "'."));
            return refuse(resource, why.error(), why.message());
        }
        return show(request, resource, sources.ofTopic(topic.config(), topic.replicaCount()));
    }

    private DescribeConfigsResult describeNode(DescribeConfigsRequest request, DescribeConfigsResource resource) {
        boolean ofLoggers = resource.resourceType() == ConfigResources.BROKER_LOGGER;
        // The empty name asks for the settings made on all brokers at once.
        if (resource.resourceName().isEmpty() && !ofLoggers) {
            return show(request, resource, sources.ofEveryNode());
        }
        if (!resource.resourceName().equals(Integer.toString(nodeId))) {
            return refuse(
                    resource,
                    ErrorCode.INVALID_REQUEST,
                    "This is node " + nodeId + ", and each node shows only its own settings.");
        }
        return show(request, resource, ofLoggers ? loggers.describe() : sources.ofNode());
    }

    private static DescribeConfigsResult show(
            DescribeConfigsRequest request, DescribeConfigsResource resource, List<ConfigEntry> settings) {
        Set<String> keys = new HashSet<>(Objects.requireNonNullElse(resource.configurationKeys(), List.of()));
        List<DescribeConfigsResourceResult> configs = settings.stream()
                .filter(setting -> keys.isEmpty() || keys.contains(setting.name()))
                .map(setting -> DescribeConfigsResourceResult.builder()
                        .name(setting.name())
                        .value(setting.value())
                        .readOnly(setting.isReadOnly())
                        .configSource(setting.source())
                        .synonyms(request.includeSynonyms() ? setting.synonyms() : List.of())
                        .configType(setting.type())
                        .isSensitive(setting.type() == SettingType.PASSWORD.id())
                        .documentation(request.includeDocumentation() ? setting.documentation() : null)
                        .build())
                .toList();
        return new DescribeConfigsResult(
                ErrorCode.NONE.code(), null, resource.resourceType(), resource.resourceName(), configs);
    }

    private static DescribeConfigsResult refuse(DescribeConfigsResource resource, ErrorCode error, String message) {
        return new DescribeConfigsResult(
                error.code(), message, resource.resourceType(), resource.resourceName(), List.of());
    }
}
