package io.tideline.console;

import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The topics that the user may see, the least healthy first. Within one state, internal topics come last. */
record TopicsPage(
        String filter,
        List<SelectOption> states,
        List<Row> rows,
        boolean any,
        String emptiness,
        boolean creates,
        boolean invites,
        ListPage<?> slice) {
    private static final String UNHEALTHY = "unhealthy";

    /** {@code affected} is empty for a healthy one. */
    record Row(
            String name,
            String href,
            String recordsHref,
            boolean internal,
            Badge health,
            String affected,
            String partitions,
            int replicas,
            String cleaning) {}

    private record Listed(Topic topic, PartitionHealthView.Worst worst) {}

    static View of(Viewer viewer) {
        String filter = viewer.field("filter");
        String state = viewer.field("state");
        PartitionHealthView health = viewer.health();
        List<SelectOption> states = statesWith(state);
        if (states.stream().noneMatch(SelectOption::selected)) {
            throw ProblemException.badInput("Choose a state from the list.");
        }
        ListPage<Listed> slice = ListPage.of(
                viewer.topics().stream()
                        .filter(topic ->
                                topic.name().toLowerCase(Locale.ROOT).contains(filter.toLowerCase(Locale.ROOT)))
                        .map(topic -> new Listed(topic, health.of(topic)))
                        .filter(one -> isIn(one.worst().state(), state))
                        .sorted(Comparator.comparing((Listed one) -> one.worst().state())
                                .thenComparing(one -> isInternal(one.topic())))
                        .toList(),
                viewer);
        List<Row> rows = slice.items().stream().map(one -> rowOf(viewer, one)).toList();
        boolean creates = viewer.allowedActions().creating();
        return new View(
                "topics",
                "Topics",
                "/topics",
                2_000,
                new TopicsPage(
                        filter,
                        states,
                        rows,
                        !rows.isEmpty(),
                        emptinessOf(viewer, filter, state),
                        creates,
                        creates && filter.isEmpty() && state.isEmpty(),
                        slice));
    }

    private static List<SelectOption> statesWith(String selected) {
        return Stream.concat(
                        SelectOption.among(selected, "", "In any state", UNHEALTHY, "Not healthy").stream(),
                        Stream.of(PartitionHealthView.State.values())
                                .map(state -> new SelectOption(
                                        state.value(),
                                        state.badge.word(),
                                        state.value().equals(selected))))
                .toList();
    }

    private static boolean isIn(PartitionHealthView.State state, String wanted) {
        return wanted.isEmpty()
                || wanted.equals(state.value())
                || (wanted.equals(UNHEALTHY) && state != PartitionHealthView.State.HEALTHY);
    }

    private static String emptinessOf(Viewer viewer, String filter, String state) {
        String topic = viewer.rights().hidesTopics() ? "No topic that your ACLs let you describe" : "No topic";
        if (!filter.isEmpty()) {
            return "%s has “%s” in its name%s."
                    .formatted(topic, DisplayFormat.brief(filter), state.isEmpty() ? "" : " and is in that state");
        } else if (!state.isEmpty()) {
            return topic + " is in that state.";
        }
        return !viewer.rights().hidesTopics()
                ? "There are no topics yet."
                : "There is no topic that your ACLs let you describe.";
    }

    private static Row rowOf(Viewer viewer, Listed listed) {
        Topic topic = listed.topic();
        return new Row(
                topic.name(),
                Links.topic(topic.name()),
                viewer.allowedActions().reading(topic) ? Links.to("/records", "topic", topic.name()) : "",
                isInternal(topic),
                listed.worst().state().badge,
                listed.worst().state() == PartitionHealthView.State.HEALTHY
                        ? ""
                        : DisplayFormat.count(listed.worst().partitions(), "partition"),
                DisplayFormat.number(topic.partitions().size()),
                topic.replicaCount(),
                viewer.seesSettingsOf(topic.name()) ? viewer.cleaningOf(topic.config()) : DisplayFormat.UNKNOWN);
    }

    private static boolean isInternal(Topic topic) {
        return InternalTopic.named(topic.name()).isPresent();
    }
}
