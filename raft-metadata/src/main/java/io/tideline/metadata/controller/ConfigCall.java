package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.TopicConfigRecord;
import io.tideline.metadata.topic.LiveKey;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterConfigsResponse;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import io.tideline.protocol.text.UserText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides one request to change the settings of topics or nodes. Each resource succeeds or fails by itself. */
final class ConfigCall {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    private static final byte SET = 0;
    private static final byte DELETE = 1;
    private static final byte APPEND = 2;
    private static final byte SUBTRACT = 3;

    private record Edit(
            String name, byte operation, @Nullable String value) {}

    /** {@code replaces} is whether the settings that the request does not name are removed. */
    private record Resource(byte type, String name, List<Edit> edits, boolean replaces) {
        List<Object> identity() {
            return List.of(type, name);
        }
    }

    private final DecisionBuilder draft;
    private final FeatureGate gate;
    private final Map<List<Object>, Long> mentions;

    private ConfigCall(ClusterImage image, FeatureGate gate, List<Resource> resources) {
        this.gate = gate;
        this.draft = new DecisionBuilder(image);
        this.mentions = resources.stream().collect(Collectors.groupingBy(Resource::identity, Collectors.counting()));
    }

    static Decision<AlterConfigsResponse> decide(ClusterImage image, FeatureGate gate, AlterConfigsRequest request) {
        List<Resource> resources = request.resources().stream()
                .map(resource -> new Resource(
                        resource.resourceType(),
                        resource.resourceName(),
                        resource.configs().stream()
                                .map(config -> new Edit(config.name(), SET, config.value()))
                                .toList(),
                        true))
                .toList();
        ConfigCall call = new ConfigCall(image, gate, resources);
        return call.reply(
                request.validateOnly(),
                AlterConfigsResponse.builder()
                        .responses(call.answer(resources, AlterConfigsResponse.AlterConfigsResourceResponse::new))
                        .build());
    }

    static Decision<IncrementalAlterConfigsResponse> decide(
            ClusterImage image, FeatureGate gate, IncrementalAlterConfigsRequest request) {
        List<Resource> resources = request.resources().stream()
                .map(resource -> new Resource(
                        resource.resourceType(),
                        resource.resourceName(),
                        resource.configs().stream()
                                .map(config -> new Edit(config.name(), config.configOperation(), config.value()))
                                .toList(),
                        false))
                .toList();
        ConfigCall call = new ConfigCall(image, gate, resources);
        return call.reply(
                request.validateOnly(),
                IncrementalAlterConfigsResponse.builder()
                        .responses(call.answer(
                                resources, IncrementalAlterConfigsResponse.AlterConfigsResourceResponse::new))
                        .build());
    }

    private interface Answer<T> {
        T of(short errorCode, @Nullable String errorMessage, byte type, String name);
    }

    private <T> List<T> answer(List<Resource> resources, Answer<T> answer) {
        return resources.stream()
                .map(resource -> {
                    Optional<Refusal> refusal = alter(resource);
                    return answer.of(
                            refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                            refusal.map(Refusal::message).orElse(null),
                            resource.type(),
                            resource.name());
                })
                .distinct()
                .toList();
    }

    private <R> Decision<R> reply(boolean validateOnly, R response) {
        return new Decision<>(validateOnly ? List.of() : draft.records(), response);
    }

    private Optional<Refusal> alter(Resource resource) {
        if (mentions.getOrDefault(resource.identity(), 0L) > 1
                || resource.edits().stream().map(Edit::name).distinct().count()
                        < resource.edits().size()) {
            return invalid("The request names a resource or a setting more than once. Name each once.");
        }
        return switch (resource.type()) {
            case TOPIC -> alterTopic(resource);
            case BROKER -> alterNodes(resource);
            default -> invalid("Only topics and brokers have settings to change.");
        };
    }

    private Optional<Refusal> alterTopic(Resource resource) {
        Topic topic = draft.image().topic(resource.name()).orElse(null);
        if (topic == null) {
            return Optional.of(TopicChecks.unknown(resource.name()));
        }
        Map<String, @Nullable String> settings =
                new TreeMap<>(resource.replaces() ? Map.of() : topic.config().overrides());
        int fewestReplicas = topic.partitions().stream()
                .mapToInt(partition ->
                        Math.min(partition.origin().size(), partition.target().size()))
                .min()
                .orElseThrow();
        Optional<Refusal> refusal = edit(settings, resource)
                .or(() -> topic.config()
                        .checkChange(
                                settings,
                                fewestReplicas,
                                draft.image().settings().clusterDefaults()))
                .or(() -> gate.checkTopicSettings(settings.keySet()))
                .or(() -> InternalTopic.checkConfig(topic.name(), settings));
        if (refusal.isEmpty() && !topic.config().withOverrides(settings).equals(topic.config())) {
            draft.add(MetadataRecord.newBuilder()
                    .setTopicConfig(TopicConfigRecord.newBuilder()
                            .setTopicId(Ids.encode(topic.id()))
                            .setConfig(topic.config().withOverrides(settings).encode())));
        }
        return refusal;
    }

    /** The empty name stands for every node. */
    private Optional<Refusal> alterNodes(Resource resource) {
        Integer nodeId = resource.name().isEmpty()
                ? Integer.valueOf(LiveSettings.EVERY_NODE)
                : draft.image().nodes().stream()
                        .map(NodeInfo::id)
                        .filter(id -> id.toString().equals(resource.name()))
                        .findAny()
                        .orElse(null);
        if (nodeId == null) {
            return invalid("There is no node %s.".formatted(UserText.quote(resource.name())));
        }
        Map<String, String> before = draft.image().settings().madeFor(nodeId);
        Map<String, @Nullable String> settings = new TreeMap<>(resource.replaces() ? Map.of() : before);
        Optional<Refusal> refusal = edit(settings, resource)
                .or(() -> LiveKey.check(settings, nodeId == LiveSettings.EVERY_NODE))
                .or(() -> gate.checkLiveSettings(settings.keySet()));
        if (refusal.isPresent()) {
            return refusal;
        }
        Map<String, String> after = new HashMap<>();
        settings.forEach(
                (name, value) -> after.put(name, Objects.requireNonNull(value).strip()));
        Optional<String> fault = faultInLags(nodeId, after);
        if (fault.isPresent() && !fault.equals(faultInLags(nodeId, before))) {
            return invalid(fault.get());
        }
        if (!after.equals(before)) {
            draft.add(MetadataRecord.newBuilder().setSettings(LiveSettings.encode(nodeId, after)));
        }
        return Optional.empty();
    }

    private Optional<String> faultInLags(int nodeId, Map<String, String> settings) {
        Map<String, String> defaults = new HashMap<>(
                nodeId == LiveSettings.EVERY_NODE
                        ? Map.of()
                        : draft.image().settings().clusterDefaults());
        defaults.putAll(LiveKey.topicDefaults(settings));
        return TopicConfig.DEFAULTS.faultInLags(defaults);
    }

    private static Optional<Refusal> edit(Map<String, @Nullable String> settings, Resource resource) {
        for (Edit edit : resource.edits()) {
            String value = edit.value();
            if (edit.operation() < SET || edit.operation() > SUBTRACT) {
                return invalid("There is no operation %s on a setting.".formatted(edit.operation()));
            }
            if (edit.operation() == DELETE) {
                settings.remove(edit.name());
            } else if (value == null) {
                return invalid(
                        "Setting %s has no value. Give it one, or delete it.".formatted(UserText.quote(edit.name())));
            } else if (edit.operation() == SET) {
                settings.put(edit.name(), value);
            } else {
                Optional<String> edited =
                        TopicConfig.editList(edit.name(), settings.get(edit.name()), value, edit.operation() == APPEND);
                if (edited.isEmpty()) {
                    return Optional.of(new Refusal(
                            ErrorCode.INVALID_CONFIG,
                            "Setting %s is not a list, so it can only be set or deleted."
                                    .formatted(UserText.quote(edit.name()))));
                }
                settings.put(edit.name(), edited.get());
            }
        }
        return Optional.empty();
    }

    private static Optional<Refusal> invalid(String message) {
        return Optional.of(new Refusal(ErrorCode.INVALID_REQUEST, message));
    }
}
