package io.tideline.console;

import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicSetting;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse.AlterConfigsResourceResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sends only the lines that the user has changed, so that it undoes nothing that somebody else has set meanwhile. */
record EditSettings(Viewer viewer) implements Action {
    private static final byte TOPIC = 2;
    private static final byte SET = 0;
    private static final byte DELETE = 1;

    @Override
    public void requireRights() {
        AllowedActions.require(
                viewer.allowedActions().editing(viewer.topic()), "change this topic's settings", "AlterConfigs on it");
    }

    @Override
    public String title() {
        return "Edit the settings of " + viewer.topic().name();
    }

    @Override
    public String backHref() {
        return Links.topic(viewer.topic().name());
    }

    @Override
    public List<String> subjects() {
        return List.of("topic");
    }

    @Override
    public List<Field> fields() {
        String own = new TreeMap<>(viewer.topic().config().overrides())
                .entrySet().stream()
                        .map(one -> one.getKey() + "=" + one.getValue() + "\n")
                        .collect(Collectors.joining());
        return List.of(
                Field.lines(
                                "settings",
                                "Its own settings",
                                "One on each line, as name=value. Remove a line to go back to the default.")
                        .startingWith(own),
                Field.hidden("original").startingWith(own));
    }

    @Override
    public Plan plan() {
        Topic topic = viewer.topic();
        Map<String, String> original = settingsIn("original");
        Map<String, String> wanted = settingsIn("settings");
        List<AlterableConfig> changes = Stream.concat(original.keySet().stream(), wanted.keySet().stream())
                .distinct()
                .sorted()
                .filter(name -> !Objects.equals(original.get(name), wanted.get(name)))
                .map(name -> new AlterableConfig(name, wanted.containsKey(name) ? SET : DELETE, wanted.get(name)))
                .toList();
        if (changes.isEmpty()) {
            throw ProblemException.badInput("No setting has been changed.");
        }
        check(viewer.call(
                viewer.clusterHealth().nodeId(), Apis.INCREMENTAL_ALTER_CONFIGS, request(topic, changes, true)));

        Map<String, String> overrides = new HashMap<>(topic.config().overrides());
        changes.forEach(change -> overrides.compute(change.name(), (name, before) -> change.value()));
        TopicConfig next = topic.config().withOverrides(overrides);
        Map<String, String> before = valuesOf(topic, topic.config());
        Map<String, String> after = valuesOf(topic, next);
        List<Detail> details = new ArrayList<>();
        changes.forEach(change -> details.add(new Detail(
                change.name(),
                "from %s to %s%s"
                        .formatted(
                                before.get(change.name()),
                                after.get(change.name()),
                                change.value() == null ? ", the default" : ""))));
        String cleaning = viewer.cleaningOf(next);
        boolean cleansOtherwise = !cleaning.equals(viewer.cleaningOf(topic.config()));
        if (cleansOtherwise) {
            details.add(new Detail("Old records will be", cleaning));
        }
        return new Plan(
                "Change %s of “%s”?%s"
                        .formatted(
                                DisplayFormat.count(changes.size(), "setting"),
                                topic.name(),
                                cleansOtherwise
                                        ? " Records that are deleted or compacted away cannot be brought back."
                                        : ""),
                details,
                Map.of(),
                () -> {
                    check(viewer.change(
                            viewer.clusterHealth().nodeId(),
                            Apis.INCREMENTAL_ALTER_CONFIGS,
                            request(topic, changes, false)));
                    return Links.to("/topic", "topic", topic.name(), Console.NOTICE_FIELD, "edited");
                });
    }

    private Map<String, String> settingsIn(String field) {
        Map<String, String> settings = new HashMap<>();
        Dialog.pairs(viewer, field).forEach(pair -> {
            if (settings.put(pair.getKey(), pair.getValue()) != null) {
                throw ProblemException.badInput(
                        "“%s” is set on two lines. Keep one.".formatted(DisplayFormat.brief(pair.getKey())));
            }
        });
        return settings;
    }

    private Map<String, String> valuesOf(Topic topic, TopicConfig config) {
        return config
                .describe(
                        topic.replicaCount(), viewer.sources().settings().get().topicDefaults())
                .stream()
                .collect(Collectors.toMap(TopicSetting::name, TopicSetting::value));
    }

    private static IncrementalAlterConfigsRequest request(
            Topic topic, List<AlterableConfig> changes, boolean validateOnly) {
        return new IncrementalAlterConfigsRequest(
                List.of(new AlterConfigsResource(TOPIC, topic.name(), changes)), validateOnly);
    }

    private static void check(IncrementalAlterConfigsResponse response) {
        AlterConfigsResourceResponse result = response.responses().get(0);
        ProblemException.check(result.errorCode(), result.errorMessage());
    }
}
