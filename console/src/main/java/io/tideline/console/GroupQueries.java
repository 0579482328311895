package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.metrics.GroupLag;
import io.tideline.broker.metrics.Lags;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.message.OffsetFetchResponse;
import io.tideline.protocol.offset.Commit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Queries group coordinators, with the user's rights. */
record GroupQueries(Viewer viewer) {

    /** One group's lag. {@code lags} leaves out the positions whose leaders did not answer. */
    record Progress(GroupLag group, Map<Lags.Position, Lags.Lag> lags) {
        Stream<Lags.Position> positions() {
            return group.topics().stream().flatMap(group::positionsIn);
        }

        /** Unknown if the lag of any partition is. */
        String totalLag() {
            return group.topics().isEmpty() || !positions().allMatch(lags::containsKey)
                    ? DisplayFormat.UNKNOWN
                    : DisplayFormat.number(positions()
                            .map(lags::get)
                            .mapToLong(Lags.Lag::offsets)
                            .sum());
        }

        String oldestUnread() {
            return DisplayFormat.age(
                    positions().mapToDouble(this::secondsAt).max().orElse(Double.NaN));
        }

        double secondsAt(Lags.Position position) {
            return Optional.ofNullable(lags.get(position))
                    .map(Lags.Lag::seconds)
                    .orElse(Double.NaN);
        }
    }

    List<Integer> coordinators() {
        return new CoordinatorNodes(viewer.image(), InternalTopic.OFFSETS).all();
    }

    int coordinatorOf(String group) {
        return new CoordinatorNodes(viewer.image(), InternalTopic.OFFSETS)
                .of(group)
                .orElseThrow(() -> unknown(group));
    }

    Map<PartitionId, Commit> committedBy(String group) {
        OffsetFetchResponse.OffsetFetchResponseGroup found =
                Viewer.await(fetch(coordinatorOf(group), List.of(group))).get(0);
        ProblemException.check(found.errorCode(), null);
        return committedIn(found);
    }

    GroupLag lagOf(String group, GroupMembership members) {
        return lagOf(committedBy(group), members);
    }

    Progress progressOf(String group, GroupMembership members) {
        return Objects.requireNonNull(
                withLags(Map.of(group, lagOf(group, members))).get(group));
    }

    /** Leaves out the groups whose coordinators do not answer. */
    Map<String, Progress> progressOf(Map<Integer, List<String>> byCoordinator) {
        Map<String, GroupLag> groups = new ConcurrentHashMap<>();
        byCoordinator.entrySet().stream()
                .map(one -> fetch(one.getKey(), one.getValue())
                        .thenAcceptBoth(
                                GroupMembership.ofAll(viewer, one.getKey(), one.getValue()),
                                (offsets, members) -> offsets.stream()
                                        .filter(group -> group.errorCode() == ErrorCode.NONE.code()
                                                && members.containsKey(group.groupId()))
                                        .forEach(group -> groups.put(
                                                group.groupId(),
                                                lagOf(
                                                        committedIn(group),
                                                        Objects.requireNonNull(members.get(group.groupId()))))))
                        .exceptionally(silence -> null))
                .toList()
                .forEach(CompletableFuture::join);
        return withLags(groups);
    }

    static ProblemException unknown(String group) {
        return new ProblemException(
                HttpResponseStatus.NOT_FOUND, "There is no group “%s”.".formatted(DisplayFormat.brief(group)));
    }

    static Badge stateOf(String state) {
        return switch (state) {
            case "Stable" -> Badge.good("Stable");
            case "Empty" -> Badge.plain("Idle");
            default -> Badge.warning("Rebalancing");
        };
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

    private Map<PartitionId, Commit> committedIn(OffsetFetchResponse.OffsetFetchResponseGroup group) {
        Map<PartitionId, Commit> committed = new HashMap<>();
        group.topics()
                .forEach(topic -> viewer.image()
                        .topic(topic.name())
                        .ifPresent(known -> topic.partitions().stream()
                                .filter(one -> one.committedOffset() >= 0)
                                .forEach(one -> committed.put(
                                        new PartitionId(known.id(), one.partitionIndex()),
                                        new Commit(
                                                one.committedOffset(),
                                                Objects.requireNonNullElse(one.metadata(), ""))))));
        return committed;
    }

    private GroupLag lagOf(Map<PartitionId, Commit> committed, GroupMembership members) {
        return GroupLag.of(
                viewer.image(),
                committed.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, one -> one.getValue().offset())),
                members.topics().flatMap(name -> viewer.image().topic(name).stream()),
                viewer.rights()::sees);
    }

    private Map<String, Progress> withLags(Map<String, GroupLag> groups) {
        Map<Lags.Position, Lags.Lag> lags =
                Viewer.await(viewer.sources().lags().of(GroupLag.positionsOf(groups.values())));
        return groups.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, group -> new Progress(group.getValue(), lags)));
    }
}
