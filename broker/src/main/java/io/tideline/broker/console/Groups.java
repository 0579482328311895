package io.tideline.broker.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.metrics.Lags;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.message.OffsetFetchResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Asks groups' coordinators, with the user's rights. */
record Groups(Viewer viewer) {

    /** Where a group stands in one partition. */
    record Progress(String topic, int partition, long offset, Optional<Lags.Lag> lag) {}

    /** The nodes that coordinate any group. */
    List<Integer> coordinators() {
        return offsetsTopic().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(Partition::leader)
                .distinct()
                .toList();
    }

    int coordinatorOf(String group) {
        Topic topic = offsetsTopic().orElseThrow(() -> unknown(group));
        int leader = topic.partitions()
                .get(InternalTopic.partitionOf(group, topic).index())
                .leader();
        if (!viewer.image().isLive(leader)) {
            throw new ProblemException(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    ProblemException.explain(ErrorCode.COORDINATOR_NOT_AVAILABLE));
        }
        return leader;
    }

    /** In order of topic and partition. */
    List<Progress> progressOf(String group) {
        OffsetFetchResponse.OffsetFetchResponseGroup found =
                Viewer.await(fetch(coordinatorOf(group), List.of(group))).get(0);
        ProblemException.check(found.errorCode(), null);
        return Objects.requireNonNull(withLags(List.of(found)).get(group));
    }

    /** Without the groups whose coordinators have no answer. */
    Map<String, List<Progress>> progressOf(Map<Integer, List<String>> byCoordinator) {
        return withLags(byCoordinator.entrySet().stream()
                .map(one -> fetch(one.getKey(), one.getValue()).exceptionally(silence -> List.of()))
                .toList()
                .stream()
                .flatMap(answer -> answer.join().stream())
                .filter(group -> group.errorCode() == ErrorCode.NONE.code())
                .toList());
    }

    static ProblemException unknown(String group) {
        return new ProblemException(
                HttpResponseStatus.NOT_FOUND, "There is no group “%s”.".formatted(Shown.brief(group)));
    }

    static Badge stateOf(String state) {
        return switch (state) {
            case "Stable" -> Badge.good("Stable");
            case "Empty" -> Badge.plain("Idle");
            default -> Badge.warning("Rebalancing");
        };
    }

    /** Unknown if it is for any partition. */
    static String totalLag(List<Progress> all) {
        return all.isEmpty() || all.stream().anyMatch(one -> one.lag().isEmpty())
                ? Shown.UNKNOWN
                : Shown.number(all.stream()
                        .mapToLong(one -> one.lag().orElseThrow().records())
                        .sum());
    }

    static String oldestUnread(List<Progress> all) {
        return Shown.age(all.stream()
                .mapToDouble(one -> one.lag().map(Lags.Lag::seconds).orElse(Double.NaN))
                .max()
                .orElse(Double.NaN));
    }

    private CompletableFuture<List<OffsetFetchResponse.OffsetFetchResponseGroup>> fetch(int node, List<String> groups) {
        OffsetFetchRequest request = OffsetFetchRequest.builder()
                .groups(groups.stream()
                        .map(id -> OffsetFetchRequest.OffsetFetchRequestGroup.builder()
                                .groupId(id)
                                .topics(null)
                                .build())
                        .toList())
                .build();
        return viewer.ask(node, Apis.OFFSET_FETCH, request).thenApply(OffsetFetchResponse::groups);
    }

    private Map<String, List<Progress>> withLags(List<OffsetFetchResponse.OffsetFetchResponseGroup> groups) {
        record Committed(String topic, Lags.Place place) {}
        Map<String, List<Committed>> committed = new HashMap<>();
        for (OffsetFetchResponse.OffsetFetchResponseGroup group : groups) {
            committed.put(
                    group.groupId(),
                    group.topics().stream()
                            .flatMap(topic -> viewer.image().topic(topic.name()).stream()
                                    .flatMap(known -> topic.partitions().stream()
                                            .filter(one -> one.committedOffset() >= 0)
                                            .map(one -> new Committed(
                                                    topic.name(),
                                                    new Lags.Place(
                                                            new PartitionId(known.id(), one.partitionIndex()),
                                                            one.committedOffset())))))
                            .toList());
        }
        Map<Lags.Place, Lags.Lag> lags = Viewer.await(viewer.sources()
                .lags()
                .of(committed.values().stream()
                        .flatMap(List::stream)
                        .map(Committed::place)
                        .collect(Collectors.toSet())));
        return committed.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        group -> group.getValue().stream()
                                .map(one -> new Progress(
                                        one.topic(),
                                        one.place().partition().index(),
                                        one.place().offset(),
                                        Optional.ofNullable(lags.get(one.place()))))
                                .toList()));
    }

    private Optional<Topic> offsetsTopic() {
        return viewer.image().topic(InternalTopic.OFFSETS.topicName());
    }
}
