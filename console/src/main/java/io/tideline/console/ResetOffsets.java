package io.tideline.console;

import io.tideline.broker.query.PartitionOffsets;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.offset.Commit;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Resets an empty group's offsets in all partitions of one topic. The coordinator refuses if a member has joined
 * meanwhile.
 */
record ResetOffsets(Viewer viewer) implements Action {
    private static final int MAX_PARTITIONS_SHOWN = 50;

    @Override
    public void requireRights() {
        AllowedActions.require(
                !resettable().isEmpty(), "reset this group", "Read on it, and on a topic in which it has offsets");
    }

    @Override
    public String title() {
        return "Reset the offsets of " + DisplayFormat.brief(group());
    }

    @Override
    public String backHref() {
        return Links.group(group());
    }

    @Override
    public List<String> subjects() {
        return List.of("group");
    }

    @Override
    public List<Field> fields() {
        List<SelectOption> topics = resettable().stream()
                .map(topic -> new SelectOption(
                        topic.name(), topic.name(), topic.name().equals(viewer.field("topic"))))
                .toList();
        return List.of(
                Field.select("topic", "Topic", topics),
                Field.select(
                        "to",
                        "Go on from",
                        SelectOption.among(
                                viewer.field("to"),
                                "position",
                                "The offset or time below",
                                "oldest",
                                "The oldest record",
                                "end",
                                "The end")),
                Field.line(
                        "position",
                        "Offset or time",
                        "An offset is for every partition. A time is in UTC, as in 2030-01-31 14:05."));
    }

    @Override
    public Plan plan() {
        Topic topic = viewer.topic();
        if (!GroupMembership.of(viewer, group()).all().isEmpty()) {
            ProblemException.check(ErrorCode.UNKNOWN_MEMBER_ID.code(), null);
        }
        NavigableMap<Integer, Long> targets = viewer.field("step").equals("confirm")
                ? OffsetInput.decode(viewer.field("offsets"), topic)
                : viewer.followingLeaders(current -> targets(current, current.topic()));
        Map<PartitionId, Commit> present = new GroupQueries(viewer).committedBy(group());
        return new Plan(
                "Move the group in %s of “%s”? Its consumers will read again, or skip, what lies between. An offset that moves loses its metadata."
                        .formatted(DisplayFormat.count(targets.size(), "partition"), topic.name()),
                Detail.ofFirst(
                        targets.entrySet(),
                        MAX_PARTITIONS_SHOWN,
                        "partition",
                        one -> new Detail(
                                "Partition " + one.getKey(),
                                "from %s to %s"
                                        .formatted(
                                                Optional.ofNullable(
                                                                present.get(new PartitionId(topic.id(), one.getKey())))
                                                        .map(commit -> DisplayFormat.number(commit.offset()))
                                                        .orElse("no offset"),
                                                DisplayFormat.number(one.getValue())))),
                Map.of("offsets", OffsetInput.encode(targets)),
                () -> commit(topic, targets, present));
    }

    private static NavigableMap<Integer, Long> targets(Viewer viewer, Topic topic) {
        Map<Integer, PartitionOffsets> ranges = OffsetInput.ranges(
                viewer,
                topic,
                IntStream.range(0, topic.partitions().size()).boxed().toList());
        String position = viewer.field("position");
        String to = viewer.field("to");
        if (to.equals("oldest") || to.equals("end")) {
            if (!position.isEmpty()) {
                throw ProblemException.badInput(
                        "The list and the box name different places. Empty the box, or choose it in the list.");
            }
            return OffsetInput.each(
                    ranges, to.equals("end") ? PartitionOffsets::getHighWatermark : PartitionOffsets::getStartOffset);
        } else if (position.isEmpty()) {
            throw ProblemException.badInput("Type an offset or a time, or choose from the list where to go on from.");
        } else if (!OffsetInput.isOffset(position)) {
            return OffsetInput.atTime(viewer, topic, ranges.keySet(), OffsetInput.timeOf(position));
        }
        long offset = viewer.number("position", "The offset", 0, Long.MAX_VALUE).orElseThrow();
        return OffsetInput.each(ranges, range -> OffsetInput.rangeOf(range).nearest(offset));
    }

    /** Offsets that stay are committed too, since the coordinator reports a refusal only for each partition. */
    private String commit(Topic topic, NavigableMap<Integer, Long> targets, Map<PartitionId, Commit> present) {
        List<OffsetCommitRequestPartition> partitions = new ArrayList<>();
        targets.forEach((index, offset) -> {
            Commit next = new Commit(offset, "").replacing(present.get(new PartitionId(topic.id(), index)));
            partitions.add(new OffsetCommitRequestPartition(index, next.offset(), -1, next.metadata()));
        });
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(group())
                .topics(List.of(
                        new OffsetCommitRequest.OffsetCommitRequestTopic(topic.name(), Message.NO_UUID, partitions)))
                .build();
        viewer.change(new GroupQueries(viewer).coordinatorOf(group()), Apis.OFFSET_COMMIT, request).topics().stream()
                .flatMap(answered -> answered.partitions().stream())
                .forEach(result -> ProblemException.check(result.errorCode(), null));
        return Links.to("/group", "group", group(), Console.NOTICE_FIELD, "reset");
    }

    private List<Topic> resettable() {
        return new GroupQueries(viewer)
                .lagOf(group(), GroupMembership.of(viewer, group())).topics().stream()
                        .filter(topic -> viewer.allowedActions().resetting(group(), topic))
                        .toList();
    }

    private String group() {
        return viewer.request().field("group");
    }
}
