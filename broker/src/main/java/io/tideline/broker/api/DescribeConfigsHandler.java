package io.tideline.broker.api;

import io.tideline.broker.config.DescribedSetting;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.config.SettingType;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.LiveKey;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the settings of topics and of this node, each with where its value comes from. */
final class DescribeConfigsHandler implements ApiHandler<DescribeConfigsRequest, DescribeConfigsResponse> {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    /** {@code layers} are the value in effect and then those that it hides. */
    private record Shown(String name, List<DescribeConfigsSynonym> layers, byte type, String documentation) {}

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
        LiveSettings live = images.get().settings();
        Map<String, String> own = LiveKey.topicDefaults(live.madeFor(config.nodeId()));
        Map<String, String> shared = LiveKey.topicDefaults(live.madeFor(LiveSettings.EVERY_NODE));
        return show(
                request,
                resource,
                topic.config().describe(topic.summary().replicas(), config.topicDefaults()).stream()
                        .map(setting -> new Shown(
                                setting.name(),
                                Stream.of(
                                                layer(
                                                        setting.name(),
                                                        topic.config().overrides(),
                                                        ConfigSource.TOPIC),
                                                layer(setting.name(), own, ConfigSource.LIVE_ON_NODE),
                                                layer(setting.name(), shared, ConfigSource.LIVE_ON_EVERY_NODE),
                                                layer(setting.name(), config.topicDefaults(), ConfigSource.NODE_FILE),
                                                layer(setting.name(), setting.defaultValue(), ConfigSource.DEFAULT))
                                        .flatMap(List::stream)
                                        .toList(),
                                setting.type().code(),
                                setting.documentation())));
    }

    private DescribeConfigsResult describeNode(DescribeConfigsRequest request, DescribeConfigsResource resource) {
        // The empty name asks for the settings made on all brokers at once.
        if (resource.resourceName().isEmpty()) {
            return show(
                    request,
                    resource,
                    nodeSettings(Map.of())
                            .filter(setting ->
                                    setting.layers().get(0).source() == ConfigSource.LIVE_ON_EVERY_NODE.code()));
        }
        if (!resource.resourceName().equals(Integer.toString(config.nodeId()))) {
            return refuse(
                    resource,
                    ErrorCode.INVALID_REQUEST,
                    "This is node " + config.nodeId() + ", and each node shows only its own settings.");
        }
        return show(request, resource, nodeSettings(images.get().settings().madeFor(config.nodeId())));
    }

    private Stream<Shown> nodeSettings(Map<String, String> own) {
        Map<String, String> shared = images.get().settings().madeFor(LiveSettings.EVERY_NODE);
        Function<String, Stream<DescribeConfigsSynonym>> live = name -> Stream.concat(
                layer(name, own, ConfigSource.LIVE_ON_NODE).stream(),
                layer(name, shared, ConfigSource.LIVE_ON_EVERY_NODE).stream());
        Map<String, Shown> shown = new LinkedHashMap<>();
        for (DescribedSetting setting : config.describe()) {
            String name = setting.name();
            List<DescribeConfigsSynonym> layers =
                    new ArrayList<>(live.apply(name).toList());
            if (setting.setInFile()) {
                layers.addAll(layer(name, setting.value(), ConfigSource.NODE_FILE));
            }
            layers.addAll(layer(name, setting.defaultValue(), ConfigSource.DEFAULT));
            shown.put(name, new Shown(name, layers, setting.type().id(), setting.doc()));
        }
        Stream.concat(own.keySet().stream(), shared.keySet().stream())
                .forEach(name -> shown.putIfAbsent(
                        name,
                        new Shown(
                                name,
                                live.apply(name).toList(),
                                SettingType.LONG.id(),
                                "Accepted for Kafka's tools, and without effect.")));
        return shown.values().stream();
    }

    private static DescribeConfigsResult show(
            DescribeConfigsRequest request, DescribeConfigsResource resource, Stream<Shown> settings) {
        List<String> keys = resource.configurationKeys();
        List<DescribeConfigsResourceResult> configs = settings.filter(
                        setting -> keys == null || keys.isEmpty() || keys.contains(setting.name()))
                .map(setting -> DescribeConfigsResourceResult.builder()
                        .name(setting.name())
                        .value(setting.layers().get(0).value())
                        .readOnly(resource.resourceType() == BROKER && !LiveKey.exists(setting.name()))
                        .configSource(setting.layers().get(0).source())
                        .synonyms(request.includeSynonyms() ? setting.layers() : List.of())
                        .configType(setting.type())
                        .isSensitive(setting.type() == SettingType.PASSWORD.id())
                        .documentation(request.includeDocumentation() ? setting.documentation() : null)
                        .build())
                .toList();
        return new DescribeConfigsResult(
                ErrorCode.NONE.code(), null, resource.resourceType(), resource.resourceName(), configs);
    }

    private static List<DescribeConfigsSynonym> layer(String name, Map<String, String> settings, ConfigSource source) {
        return settings.containsKey(name) ? layer(name, settings.get(name), source) : List.of();
    }

    private static List<DescribeConfigsSynonym> layer(String name, @Nullable String value, ConfigSource source) {
        return List.of(new DescribeConfigsSynonym(name, value, source.code()));
    }

    private static DescribeConfigsResult refuse(DescribeConfigsResource resource, ErrorCode error, String message) {
        return new DescribeConfigsResult(
                error.code(), message, resource.resourceType(), resource.resourceName(), List.of());
    }
}
