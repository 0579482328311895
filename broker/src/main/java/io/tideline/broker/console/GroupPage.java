package io.tideline.broker.console;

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
        Slice<?> slice) {
    private static final int MOST_MEMBERS = 200;
    private static final int MOST_TOPICS_OF_A_MEMBER = 20;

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
        Groups groups = new Groups(viewer);
        Members members = Members.of(viewer, id);
        int coordinator = groups.coordinatorOf(id);
        Groups.Progress progress = groups.progressOf(id, members);
        Slice<Lags.Place> slice = Slice.of(progress.places().toList(), viewer);
        boolean offersReset = members.all().isEmpty()
                && progress.group().topics().stream()
                        .anyMatch(topic -> viewer.offers().resetting(id, topic));
        int count = members.all().size();
        return new View(
                "group",
                Shown.brief(id),
                "/groups",
                1_000,
                new GroupPage(
                        Shown.text(id),
                        Groups.stateOf(members.state()),
                        "%s, %s, coordinated by node %d"
                                .formatted(Shown.count(count, "member"), members.protocol(), coordinator),
                        offersReset ? Links.to("/reset-offsets", "group", id) : "",
                        progress.totalLag(),
                        progress.oldestUnread(),
                        Optional.of(members.lastRebalance())
                                .filter(known -> !known.detail().isEmpty())
                                .map(known -> new LastRebalance(
                                        Shown.time(Instant.ofEpochMilli(known.startedMs())),
                                        Shown.text(known.detail()))),
                        members.all().stream()
                                .limit(MOST_MEMBERS)
                                .map(GroupPage::rowOf)
                                .toList(),
                        count > 0,
                        count > MOST_MEMBERS ? Shown.count(count - MOST_MEMBERS, "more member") : "",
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

    private static MemberRow rowOf(Members.Member member) {
        return new MemberRow(
                Shown.brief(member.id()),
                Shown.brief(member.clientId()),
                member.host().replaceFirst("^/", ""),
                Shown.firstOf(
                        member.assignment().entrySet(),
                        MOST_TOPICS_OF_A_MEMBER,
                        "topic",
                        topic -> Shown.brief(topic.getKey()) + ": " + Shown.ranges(topic.getValue())));
    }

    private static OffsetRow rowOf(Topic topic, Lags.Place place, Groups.Progress progress, Members members) {
        int partition = place.partition().index();
        Optional<Lags.Lag> lag = Optional.ofNullable(progress.lags().get(place));
        return new OffsetRow(
                topic.name(),
                Links.topic(topic.name()),
                partition,
                members.all().stream()
                        .filter(member -> member.assignment()
                                .getOrDefault(topic.name(), List.of())
                                .contains(partition))
                        .map(member -> Shown.brief(member.clientId()))
                        .findAny()
                        .orElse(Shown.UNKNOWN),
                place.committed().isPresent() ? Shown.number(place.committed().getAsLong()) : "none",
                lag.map(known -> Shown.number(known.endOffset())).orElse(Shown.UNKNOWN),
                lag.map(known -> Shown.number(known.offsets())).orElse(Shown.UNKNOWN),
                Shown.age(progress.secondsAt(place)));
    }
}
