package io.tideline.console;

import io.tideline.metadata.topic.TopicNames;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

record CreateTopic(Viewer viewer) implements Action {
    private static final int TIMEOUT_MILLIS = 8_000;
    private static final int DEFAULT = -1;

    @Override
    public void requireRights() {
        AllowedActions.require(
                viewer.allowedActions().creating(), "create topics", "Create on the cluster or on a topic's name");
    }

    @Override
    public String title() {
        return "Create a topic";
    }

    @Override
    public String backHref() {
        return "/topics";
    }

    @Override
    public List<String> subjects() {
        return List.of();
    }

    @Override
    public List<Field> fields() {
        return List.of(
                Field.line("name", "Name", "Letters, digits, dots, underscores and hyphens."),
                Field.line("partitions", "Partitions", "Leave it empty for the cluster's default."),
                Field.line("replicas", "Replicas", "Leave it empty for the cluster's default."),
                Field.lines("settings", "Settings", "Optional. One on each line, such as cleanup.policy=compact."));
    }

    @Override
    public Plan plan() {
        String name = viewer.field("name");
        CreateTopicsRequest.CreatableTopic topic = new CreateTopicsRequest.CreatableTopic(
                name,
                (int) viewer.number("partitions", "The number of partitions", 1, Integer.MAX_VALUE)
                        .orElse(DEFAULT),
                (short) viewer.number("replicas", "The number of replicas", 1, Short.MAX_VALUE)
                        .orElse(DEFAULT),
                List.of(),
                Dialog.pairs(viewer, "settings").stream()
                        .map(pair -> new CreateTopicsRequest.CreatableTopicConfig(pair.getKey(), pair.getValue()))
                        .toList());
        TopicNames.check(name)
                .ifPresent(refusal -> ProblemException.check(refusal.error().code(), refusal.message()));
        CreateTopicsResponse.CreatableTopicResult trial = create(topic, /* validateOnly= */ true);
        List<Detail> details = new ArrayList<>();
        // Whoever may not describe a topic's settings is not told these.
        if (trial.numPartitions() > 0) {
            details.add(new Detail("Partitions", DisplayFormat.number(trial.numPartitions())));
            details.add(new Detail("Replicas", DisplayFormat.number(trial.replicationFactor())));
        }
        topic.configs().forEach(setting -> details.add(new Detail(setting.name(), String.valueOf(setting.value()))));
        return new Plan("Create the topic “%s”?".formatted(name), details, Map.of(), () -> {
            create(topic, /* validateOnly= */ false);
            return Links.to("/topic", "topic", name, Console.NOTICE_FIELD, "created");
        });
    }

    private CreateTopicsResponse.CreatableTopicResult create(
            CreateTopicsRequest.CreatableTopic topic, boolean validateOnly) {
        CreateTopicsResponse.CreatableTopicResult result = viewer.call(
                        viewer.clusterHealth().nodeId(),
                        Apis.CREATE_TOPICS,
                        new CreateTopicsRequest(List.of(topic), TIMEOUT_MILLIS, validateOnly))
                .topics()
                .get(0);
        ProblemException.check(result.errorCode(), result.errorMessage());
        return result;
    }
}
