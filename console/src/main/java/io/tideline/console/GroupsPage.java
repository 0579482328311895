package io.tideline.console;

import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ListGroupsRequest;
import io.tideline.protocol.message.ListGroupsResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The groups that the user may see. */
record GroupsPage(
        String filter,
        List<Row> rows,
        boolean any,
        boolean incomplete,
        boolean limited,
        boolean hidesTopics,
        ListPage<?> slice) {
    private static final int MAX_TOPICS_NAMED = 3;

    record Row(String name, String href, Badge state, String protocol, String topics, String lag, String age) {}

    private record Listed(int coordinator, ListGroupsResponse.ListedGroup group) {}

    static View of(Viewer viewer) {
        GroupQueries groups = new GroupQueries(viewer);
        String filter = viewer.field("filter");
        List<Optional<List<Listed>>> answers =
                groups.coordinators().stream().map(node -> list(viewer, node)).toList().stream()
                        .map(CompletableFuture::join)
                        .toList();
        ListPage<Listed> slice = ListPage.of(
                answers.stream()
                        .flatMap(Optional::stream)
                        .flatMap(List::stream)
                        .filter(one -> one.group()
                                .groupId()
                                .toLowerCase(Locale.ROOT)
                                .contains(filter.toLowerCase(Locale.ROOT)))
                        .sorted(Comparator.comparing(one -> one.group().groupId()))
                        .toList(),
                viewer);
        Map<String, GroupQueries.Progress> progress = groups.progressOf(slice.items().stream()
                .collect(Collectors.groupingBy(
                        Listed::coordinator,
                        Collectors.mapping(one -> one.group().groupId(), Collectors.toList()))));
        List<Row> rows = slice.items().stream()
                .map(Listed::group)
                .map(group -> rowOf(group, Optional.ofNullable(progress.get(group.groupId()))))
                .toList();
        return new View(
                "groups",
                "Groups",
                "/groups",
                2_000,
                new GroupsPage(
                        filter,
                        rows,
                        !rows.isEmpty(),
                        answers.stream().anyMatch(Optional::isEmpty),
                        !viewer.rights().allowsOnCluster(AclOperation.DESCRIBE),
                        viewer.rights().hidesTopics(),
                        slice));
    }

    private static CompletableFuture<Optional<List<Listed>>> list(Viewer viewer, int node) {
        return viewer.ask(node, Apis.LIST_GROUPS, ListGroupsRequest.builder().build())
                .handle((response, silence) -> Optional.ofNullable(response)
                        .filter(answer -> answer.errorCode() == ErrorCode.NONE.code())
                        .map(answer -> answer.groups().stream()
                                .map(group -> new Listed(node, group))
                                .toList()));
    }

    private static Row rowOf(ListGroupsResponse.ListedGroup group, Optional<GroupQueries.Progress> progress) {
        List<String> topics = progress.stream()
                .flatMap(known -> known.group().topics().stream())
                .map(Topic::name)
                .toList();
        return new Row(
                group.groupId().isEmpty() ? "(no name)" : DisplayFormat.brief(group.groupId()),
                Links.group(group.groupId()),
                GroupQueries.stateOf(group.groupState()),
                group.groupType().toLowerCase(Locale.ROOT),
                topics.size() > MAX_TOPICS_NAMED
                        ? DisplayFormat.count(topics.size(), "topic")
                        : String.join(", ", topics),
                progress.map(GroupQueries.Progress::totalLag).orElse(DisplayFormat.UNKNOWN),
                progress.map(GroupQueries.Progress::oldestUnread).orElse(DisplayFormat.UNKNOWN));
    }
}
