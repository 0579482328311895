package io.tideline.broker.api;

import io.tideline.broker.config.NodeConfig;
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
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the settings of topics and of this node, each with where its value comes from. */
final class DescribeConfigsHandler implements ApiHandler<DescribeConfigsRequest, DescribeConfigsResponse> {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    private record Shown(
            String name,
            @Nullable String value,
            @Nullable String defaultValue,
            ConfigSource source,
            byte type,
            String documentation) {}

    private final Supplier<ClusterImage> images;
    private final NodeConfig config;

    DescribeConfigsHandler(Supplier<ClusterImage> images, NodeConfig config) {
        this.images = images;
        this.config = config;
    }

    @Override
    public void handle(DescribeConfigsRequest request, Exchange<DescribeConfigsResponse> exchange) {
        List<DescribeConfigsResult> results = request.resources().stream()
                .distinct()
                .map(resource -> switch (resource.resourceType()) {
                    case TOPIC -> describeTopic(request, resource);
                    case BROKER -> describeNode(request, resource);
                    default ->
                        refuse(resource, ErrorCode.INVALID_REQUEST, "Only topics and brokers have settings to show.");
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
        return show(
                request,
                resource,
                topic.config().describe(topic.summary().replicas(), config.topicDefaults()).stream()
                        .map(setting -> new Shown(
                                setting.name(),
                                setting.value(),
                                setting.defaultValue(),
                                ConfigSource.of(setting),
                                setting.type().code(),
                                setting.documentation())));
    }

    private DescribeConfigsResult describeNode(DescribeConfigsRequest request, DescribeConfigsResource resource) {
        // The empty name asks for settings made on all brokers at once, and there are none such.
        if (resource.resourceName().isEmpty()) {
            return show(request, resource, Stream.of());
        }
        if (!resource.resourceName().equals(Integer.toString(config.nodeId()))) {
            return refuse(
                    resource,
                    ErrorCode.INVALID_REQUEST,
                    "This is node " + config.nodeId() + ", and each node shows only its own settings.");
        }
        return show(
                request,
                resource,
                config.describe().stream()
                        .map(setting -> new Shown(
                                setting.name(),
                                setting.value(),
                                setting.defaultValue(),
                                setting.setInFile() ? ConfigSource.NODE_FILE : ConfigSource.DEFAULT,
                                setting.type().id(),
                                setting.doc())));
    }

    private static DescribeConfigsResult show(
            DescribeConfigsRequest request, DescribeConfigsResource resource, Stream<Shown> settings) {
        List<String> keys = resource.configurationKeys();
        List<DescribeConfigsResourceResult> configs = settings.filter(
                        setting -> keys == null || keys.isEmpty() || keys.contains(setting.name()))
                .map(setting -> DescribeConfigsResourceResult.builder()
                        .name(setting.name())
                        .value(setting.value())
                        .readOnly(resource.resourceType() == BROKER)
                        .configSource(setting.source().code())
                        .synonyms(request.includeSynonyms() ? synonyms(setting) : List.of())
                        .configType(setting.type())
                        .documentation(request.includeDocumentation() ? setting.documentation() : null)
                        .build())
                .toList();
        return new DescribeConfigsResult(
                ErrorCode.NONE.code(), null, resource.resourceType(), resource.resourceName(), configs);
    }

    /** The value in effect, and then the one that it hides. */
    private static List<DescribeConfigsSynonym> synonyms(Shown setting) {
        List<DescribeConfigsSynonym> layers = new ArrayList<>();
        if (setting.source() != ConfigSource.DEFAULT) {
            layers.add(new DescribeConfigsSynonym(
                    setting.name(), setting.value(), setting.source().code()));
        }
        layers.add(new DescribeConfigsSynonym(setting.name(), setting.defaultValue(), ConfigSource.DEFAULT.code()));
        return layers;
    }

    private static DescribeConfigsResult refuse(DescribeConfigsResource resource, ErrorCode error, String message) {
        return new DescribeConfigsResult(
                error.code(), message, resource.resourceType(), resource.resourceName(), List.of());
    }
}
