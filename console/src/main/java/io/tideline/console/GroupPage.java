package io.tideline.console;

import io.tideline.broker.metrics.Lags;
import io.tideline.metadata.image.Topic;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** One group: its members, how far it is behind, and why it last rebalanced. */
record GroupPage(
        String name,
        Badge state,
        String summary,
        String resetHref,
        String lag,
        String age,
        Optional<LastRebalance> rebalance,
        List<MemberRow> members,
        boolean hasMembers,
        String moreMembers,
        List<OffsetRow> offsets,
        boolean hasOffsets,
        boolean hidesTopics,
        ListPage<?> slice) {
    private static final int MAX_MEMBERS = 200;
    private static final int MAX_TOPICS_OF_A_MEMBER = 20;

    record LastRebalance(String time, String detail) {}

    record MemberRow(String id, String clientId, String host, List<String> assignment) {}

    record OffsetRow(
            String topic,
            String href,
            int partition,
            String owner,
            String offset,
            String end,
            String lag,
            String age) {}

    static View of(Viewer viewer) {
        String id = viewer.request().field("group");
        GroupQueries groups = new GroupQueries(viewer);
        GroupMembership members = GroupMembership.withLastRebalance(viewer, id);
        int coordinator = groups.coordinatorOf(id);
        GroupQueries.Progress progress = groups.progressOf(id, members);
        ListPage<Lags.Position> slice = ListPage.of(progress.positions().toList(), viewer);
        boolean offersReset = members.all().isEmpty()
                && progress.group().topics().stream()
                        .anyMatch(topic -> viewer.allowedActions().resetting(id, topic));
        int count = members.all().size();
        return new View(
                "group",
                DisplayFormat.brief(id),
                "/groups",
                1_000,
                new GroupPage(
                        DisplayFormat.text(id),
                        GroupQueries.stateOf(members.state()),
                        "%s, %s, coordinated by node %d"
                                .formatted(DisplayFormat.count(count, "member"), members.protocol(), coordinator),
                        offersReset ? Links.to("/reset-offsets", "group", id) : "",
                        progress.totalLag(),
                        progress.oldestUnread(),
                        Optional.of(members.lastRebalance())
                                .filter(known -> !known.detail().isEmpty())
                                .map(known -> new LastRebalance(
                                        DisplayFormat.time(Instant.ofEpochMilli(known.startedMs())),
                                        DisplayFormat.text(known.detail()))),
                        members.all().stream()
                                .limit(MAX_MEMBERS)
                                .map(GroupPage::rowOf)
                                .toList(),
                        count > 0,
                        count > MAX_MEMBERS ? DisplayFormat.count(count - MAX_MEMBERS, "more member") : "",
                        slice.items().stream()
                                .map(one -> rowOf(
                                        viewer.image()
                                                .topic(one.partition().topicId())
                                                .orElseThrow(),
                                        one,
                                        progress,
                                        members))
                                .toList(),
                        !slice.items().isEmpty(),
                        viewer.rights().hidesTopics(),
                        slice));
    }

    private static MemberRow rowOf(GroupMembership.Member member) {
        return new MemberRow(
                DisplayFormat.brief(member.id()),
                DisplayFormat.brief(member.clientId()),
                member.host().replaceFirst("^/", ""),
                DisplayFormat.firstOf(
                        member.assignment().entrySet(),
                        MAX_TOPICS_OF_A_MEMBER,
                        "topic",
                        topic -> DisplayFormat.brief(topic.getKey()) + ": " + DisplayFormat.ranges(topic.getValue())));
    }

    private static OffsetRow rowOf(
            Topic topic, Lags.Position position, GroupQueries.Progress progress, GroupMembership members) {
        int partition = position.partition().index();
        Optional<Lags.Lag> lag = Optional.ofNullable(progress.lags().get(position));
        return new OffsetRow(
                topic.name(),
                Links.topic(topic.name()),
                partition,
                members.all().stream()
                        .filter(member -> member.assignment()
                                .getOrDefault(topic.name(), List.of())
                                .contains(partition))
                        .map(member -> DisplayFormat.brief(member.clientId()))
                        .findAny()
                        .orElse(DisplayFormat.UNKNOWN),
                position.committed().isPresent()
                        ? DisplayFormat.number(position.committed().getAsLong())
                        : "none",
                lag.map(known -> DisplayFormat.number(known.endOffset())).orElse(DisplayFormat.UNKNOWN),
                lag.map(known -> DisplayFormat.number(known.offsets())).orElse(DisplayFormat.UNKNOWN),
                DisplayFormat.age(progress.secondsAt(position)));
    }
}
