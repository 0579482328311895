package io.tideline.broker.console;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
        List<Groups.Progress> progress = groups.progressOf(id);
        Slice<Groups.Progress> slice = Slice.of(progress, viewer);
        DescribeRebalancesResponse.LastRebalance last = viewer.call(
                        coordinator, Apis.DESCRIBE_REBALANCES, new DescribeRebalancesRequest(List.of(id)))
                .groups()
                .get(0);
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
                        Links.to("/reset-offsets", "group", id),
                        Groups.totalLag(progress),
                        Groups.oldestUnread(progress),
                        Optional.of(last)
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
                        slice.items().stream().map(one -> rowOf(one, members)).toList(),
                        !progress.isEmpty(),
                        slice));
    }

    private static MemberRow rowOf(Members.Member member) {
        Stream<String> topics = member.assignment().entrySet().stream()
                .limit(MOST_TOPICS_OF_A_MEMBER)
                .map(topic -> Shown.brief(topic.getKey()) + ": " + Shown.ranges(topic.getValue()));
        int more = member.assignment().size() - MOST_TOPICS_OF_A_MEMBER;
        return new MemberRow(
                Shown.brief(member.id()),
                Shown.brief(member.clientId()),
                member.host().replaceFirst("^/", ""),
                Stream.concat(topics, more > 0 ? Stream.of("and " + Shown.count(more, "more topic")) : Stream.empty())
                        .toList());
    }

    private static OffsetRow rowOf(Groups.Progress progress, Members members) {
        return new OffsetRow(
                progress.topic(),
                Links.topic(progress.topic()),
                progress.partition(),
                members.all().stream()
                        .filter(member -> member.assignment()
                                .getOrDefault(progress.topic(), List.of())
                                .contains(progress.partition()))
                        .map(member -> Shown.brief(member.clientId()))
                        .findAny()
                        .orElse(Shown.UNKNOWN),
                Shown.number(progress.offset()),
                progress.lag().map(lag -> Shown.number(lag.endOffset())).orElse(Shown.UNKNOWN),
                Groups.totalLag(List.of(progress)),
                Groups.oldestUnread(List.of(progress)));
    }
}
