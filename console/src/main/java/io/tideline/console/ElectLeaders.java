package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.metadata.controller.Elections;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Elects the preferred leaders of one topic, or with none named of all topics that the user may see. */
record ElectLeaders(Viewer viewer) implements Action {
    private static final byte PREFERRED = 0;
    private static final int TIMEOUT_MILLIS = 8_000;
    private static final int MAX_TOPICS_SHOWN = 20;

    @Override
    public void requireRights() {
        AllowedActions.require(viewer.allowedActions().electing(), "elect leaders", "Alter on the cluster");
    }

    @Override
    public String title() {
        return "Elect preferred leaders";
    }

    @Override
    public String backHref() {
        return isForAll() ? "/" : Links.topic(viewer.topic().name());
    }

    @Override
    public List<String> subjects() {
        return List.of("topic");
    }

    @Override
    public List<Field> fields() {
        return List.of();
    }

    @Override
    public Plan plan() {
        List<ElectLeadersRequest.TopicPartitions> due = (isForAll() ? viewer.topics() : List.of(viewer.topic()))
                .stream()
                        .map(topic -> new ElectLeadersRequest.TopicPartitions(
                                topic.name(),
                                IntStream.range(0, topic.partitions().size())
                                        .filter(index -> canReturn(
                                                viewer.image(),
                                                topic.partitions().get(index)))
                                        .boxed()
                                        .toList()))
                        .filter(topic -> !topic.partitions().isEmpty())
                        .toList();
        if (due.isEmpty()) {
            throw new ProblemException(
                    HttpResponseStatus.CONFLICT,
                    "There is nothing to elect: each preferred leader leads already, or is down, out of sync or in maintenance.");
        }
        return new Plan(
                "Hand %s back to the preferred leader? Clients follow by themselves, after a short pause."
                        .formatted(DisplayFormat.count(
                                due.stream()
                                        .mapToLong(topic -> topic.partitions().size())
                                        .sum(),
                                "partition")),
                Detail.ofFirst(
                        due,
                        MAX_TOPICS_SHOWN,
                        "topic",
                        topic -> new Detail(topic.topic(), DisplayFormat.ranges(topic.partitions()))),
                Map.of(),
                () -> elect(due));
    }

    private String elect(List<ElectLeadersRequest.TopicPartitions> due) {
        ElectLeadersResponse response = viewer.call(
                viewer.clusterHealth().nodeId(),
                Apis.ELECT_LEADERS,
                new ElectLeadersRequest(PREFERRED, due, TIMEOUT_MILLIS));
        ProblemException.check(response.errorCode(), null);
        response.replicaElectionResults().stream()
                .flatMap(topic -> topic.partitionResult().stream())
                .filter(result -> result.errorCode() != ErrorCode.ELECTION_NOT_NEEDED.code())
                .forEach(result -> ProblemException.check(result.errorCode(), result.errorMessage()));
        return Links.to(isForAll() ? "/" : "/topic", "topic", viewer.field("topic"), Console.NOTICE_FIELD, "elected");
    }

    static boolean canReturn(ClusterImage image, PartitionMetadata partition) {
        return partition.leader() != partition.preferred() && Elections.mayPreferredLead(image, partition);
    }

    private boolean isForAll() {
        return viewer.field("topic").isEmpty();
    }
}
