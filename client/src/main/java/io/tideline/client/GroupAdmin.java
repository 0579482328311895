package io.tideline.client;

import io.tideline.client.internal.ByTopic;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.client.internal.consumer.FetchPosition;
import io.tideline.client.internal.consumer.GroupOffsetsClient;
import io.tideline.client.internal.consumer.MemberGeneration;
import io.tideline.client.internal.consumer.MemberMetadata;
import io.tideline.client.internal.consumer.StoredOffset;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ConsumerGroupDescribeRequest;
import io.tideline.protocol.message.ConsumerGroupDescribeResponse;
import io.tideline.protocol.message.DeleteGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.ListGroupsRequest;
import io.tideline.protocol.message.ListGroupsResponse;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import io.tideline.protocol.wire.MalformedException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Groups and their offsets. An unknown group is a {@link RefusedException} named {@code GROUP_ID_NOT_FOUND}. */
public final class GroupAdmin {
    /**
     * A group in a list.
     *
     * @param id its id
     * @param state as Kafka names it: {@code Empty}, {@code Stable}, {@code PreparingRebalance} and so on
     * @param protocolType {@code consumer} for consumers, and empty for a group that has only ever had commits
     */
    public record Listing(String id, String state, String protocolType) {}

    /**
     * A group as its coordinator sees it.
     *
     * @param id its id
     * @param state as in a {@link Listing}
     * @param assignor the name of the one in use, or empty text while there is none
     * @param coordinator that node's id
     * @param members in order of id
     * @param lastRebalance empty if there has been none, or the cluster is not Tideline
     * @param lastTopics as {@link GroupAdmin#lastTopics} gives them
     */
    public record Group(
            String id,
            String state,
            String assignor,
            int coordinator,
            List<Member> members,
            Optional<Rebalance> lastRebalance,
            List<String> lastTopics) {
        /** With no last topics. */
        public Group(
                String id,
                String state,
                String assignor,
                int coordinator,
                List<Member> members,
                Optional<Rebalance> lastRebalance) {
            this(id, state, assignor, coordinator, members, lastRebalance, List.of());
        }
    }

    /**
     * One member.
     *
     * @param id what the coordinator calls it
     * @param clientId what it calls itself
     * @param host where it connects from
     * @param assignment in order; empty during a classic rebalance, and for what is not a consumer
     */
    public record Member(String id, String clientId, String host, List<TopicPartition> assignment) {}

    /**
     * Why a group rebalanced.
     *
     * @param generation the group's, which grows with each
     * @param cause one of a few fixed words, such as {@code MEMBER_JOINED}
     * @param detail a sentence that names the member or the topic
     * @param started by the coordinator's clock
     */
    public record Rebalance(int generation, String cause, String detail, Instant started) {}

    private static final String NO_SUCH_GROUP = "Dead";

    private final AdminCalls calls;

    GroupAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** All of them, by id. */
    public CompletableFuture<List<Listing>> list() {
        return calls.run("list the groups", this::listOnce);
    }

    /** One of them. */
    public CompletableFuture<Group> describe(String group) {
        String task = "describe group '" + group + "'";
        return calls.run(task, () -> {
            CoordinatorClient coordinator = calls.coordinatorOf(group);
            return coordinator
                    .call(
                            Apis.DESCRIBE_GROUPS,
                            new DescribeGroupsRequest(List.of(group), false),
                            (DescribeGroupsResponse response) ->
                                    response.groups().get(0))
                    .thenCompose(found -> {
                        ClientErrors.check(found.errorCode(), null, task);
                        if (found.groupState().equals(NO_SUCH_GROUP)) {
                            return coordinator.serves(Apis.CONSUMER_GROUP_DESCRIBE)
                                    ? describeConsumers(coordinator, task)
                                    : noSuchGroup(group);
                        }
                        List<Member> members = found.members().stream()
                                .map(member -> new Member(
                                        member.memberId(),
                                        member.clientId(),
                                        member.clientHost(),
                                        assignmentOf(found, member)))
                                .sorted(Comparator.comparing(Member::id))
                                .toList();
                        return groupOf(coordinator, found.groupState(), found.protocolData(), members, task);
                    });
        });
    }

    /** What the group has committed, in order of partition. Nothing for an unknown group. */
    public CompletableFuture<Map<TopicPartition, Long>> offsets(String group) {
        return offsetsWithMetadata(group).thenApply(offsets -> inOrder(offsets, CommittedOffset::offset));
    }

    /** The same, with the text that each commit carries. */
    public CompletableFuture<Map<TopicPartition, CommittedOffset>> offsetsWithMetadata(String group) {
        return calls.run(
                "read the offsets of group '" + group + "'",
                () -> new GroupOffsetsClient(calls.coordinatorOf(group))
                        .fetchOffsets(null)
                        .thenApply(stored -> inOrder(stored, StoredOffset::toPublic)));
    }

    /**
     * What a group with no members last subscribed to, by name. Nothing if it has members, or the cluster is not
     * Tideline.
     */
    public CompletableFuture<List<String>> lastTopics(String group) {
        String task = "describe group '" + group + "'";
        return calls.run(task, () -> {
            CoordinatorClient coordinator = calls.coordinatorOf(group);
            return coordinator
                    .connect()
                    .thenCompose(connected -> describeRebalance(coordinator, task))
                    .thenApply(LastRebalance::lastTopics);
        });
    }

    /** Commits, with no metadata, on behalf of a group that has no members or does not exist yet. */
    public CompletableFuture<Void> setOffsets(String group, Map<TopicPartition, Long> offsets) {
        return setOffsetsWithMetadata(group, inOrder(offsets, offset -> new CommittedOffset(offset, "")));
    }

    /** The same, with metadata. */
    public CompletableFuture<Void> setOffsetsWithMetadata(String group, Map<TopicPartition, CommittedOffset> offsets) {
        Map<TopicPartition, StoredOffset> stored =
                inOrder(offsets, offset -> new StoredOffset(FetchPosition.at(offset.offset()), offset.metadata()));
        return calls.run(
                "set the offsets of group '" + group + "'",
                () -> calls.partitions(stored.keySet())
                        .thenCompose(exist ->
                                new GroupOffsetsClient(calls.coordinatorOf(group)).store(MemberGeneration.NONE, stored))
                        .thenAccept(done -> {}));
    }

    /** Forgets the group's offsets in partitions that its members do not read. */
    public CompletableFuture<Void> deleteOffsets(String group, Collection<TopicPartition> partitions) {
        List<TopicPartition> wanted = List.copyOf(partitions);
        String task = "delete offsets of group '" + group + "'";
        OffsetDeleteRequest request = new OffsetDeleteRequest(
                group,
                ByTopic.group(
                        wanted,
                        partition -> partition,
                        partition -> new OffsetDeleteRequestPartition(partition.partition()),
                        OffsetDeleteRequestTopic::new));
        return calls.run(
                task,
                () -> calls.partitions(wanted)
                        .thenCompose(exist ->
                                calls.coordinatorOf(group).call(Apis.OFFSET_DELETE, request, response -> response))
                        .thenAccept(response -> {
                            ClientErrors.check(response.errorCode(), null, task);
                            response.topics()
                                    .forEach(topic -> topic.partitions()
                                            .forEach(result -> ClientErrors.check(result.errorCode(), null, task)));
                        }));
    }

    /** Deletes a group that has no members, with its offsets. */
    public CompletableFuture<Void> delete(String group) {
        String task = "delete group '" + group + "'";
        return calls.run(
                task,
                () -> AdminCalls.neverRepeated(calls.coordinatorOf(group)
                                .call(
                                        Apis.DELETE_GROUPS,
                                        new DeleteGroupsRequest(List.of(group)),
                                        response -> response.results().get(0).errorCode()))
                        .thenCompose(code -> {
                            if (code == ErrorCode.GROUP_ID_NOT_FOUND.code()) {
                                return noSuchGroup(group);
                            }
                            AdminCalls.checkChange(code, null, task);
                            return CompletableFuture.completedFuture(null);
                        }));
    }

    /** For a group whose members use {@code group.protocol=consumer}, which DescribeGroups does not know. */
    private CompletableFuture<Group> describeConsumers(CoordinatorClient coordinator, String task) {
        String group = coordinator.group();
        return coordinator
                .call(
                        Apis.CONSUMER_GROUP_DESCRIBE,
                        new ConsumerGroupDescribeRequest(List.of(group), false),
                        response -> response.groups().get(0))
                .thenCompose(found -> {
                    // The second is from a Kafka cluster that has the protocol turned off.
                    if (found.errorCode() == ErrorCode.GROUP_ID_NOT_FOUND.code()
                            || found.errorCode() == ErrorCode.UNSUPPORTED_VERSION.code()) {
                        return noSuchGroup(group);
                    }
                    ClientErrors.check(found.errorCode(), found.errorMessage(), task);
                    List<Member> members = found.members().stream()
                            .map(GroupAdmin::memberOf)
                            .sorted(Comparator.comparing(Member::id))
                            .toList();
                    return groupOf(coordinator, found.groupState(), found.assignorName(), members, task);
                });
    }

    private static Member memberOf(ConsumerGroupDescribeResponse.Member member) {
        return new Member(
                member.memberId(),
                member.clientId(),
                member.clientHost(),
                member.assignment().topicPartitions().stream()
                        .flatMap(topic ->
                                topic.partitions().stream().map(index -> new TopicPartition(topic.topicName(), index)))
                        .sorted()
                        .toList());
    }

    private CompletableFuture<List<Listing>> listOnce() {
        return calls.cluster()
                .thenCompose(cluster -> ClientLoop.all(cluster.response().brokers().stream()
                        .map(node -> calls.ask(
                                node.nodeId(),
                                Apis.LIST_GROUPS,
                                ListGroupsRequest.builder().build()))
                        .toList()))
                .thenApply(responses -> {
                    // A group whose coordinator is changing can be listed by both.
                    Map<String, Listing> byId = new TreeMap<>();
                    for (ListGroupsResponse response : responses) {
                        ClientErrors.check(response.errorCode(), null, "list the groups");
                        response.groups()
                                .forEach(group -> byId.put(
                                        group.groupId(),
                                        new Listing(group.groupId(), group.groupState(), group.protocolType())));
                    }
                    return List.copyOf(byId.values());
                });
    }

    private <T> CompletableFuture<T> noSuchGroup(String group) {
        return listOnce().thenApply(all -> {
            throw ClientErrors.refusal(
                    ErrorCode.GROUP_ID_NOT_FOUND,
                    ClientErrors.noSuch(
                            "group", group, all.stream().map(Listing::id).toList()));
        });
    }

    private static CompletableFuture<Group> groupOf(
            CoordinatorClient coordinator, String state, String assignor, List<Member> members, String task) {
        return describeRebalance(coordinator, task)
                .thenApply(last -> new Group(
                        coordinator.group(),
                        state,
                        assignor,
                        coordinator.nodeId(),
                        members,
                        rebalanceOf(last),
                        last.lastTopics()));
    }

    private static Optional<Rebalance> rebalanceOf(LastRebalance last) {
        return last.cause().isEmpty()
                ? Optional.empty()
                : Optional.of(new Rebalance(
                        last.generation(), last.cause(), last.detail(), Instant.ofEpochMilli(last.startedMs())));
    }

    /** Blank if the coordinator, which must be connected, is not Tideline. */
    private static CompletableFuture<LastRebalance> describeRebalance(CoordinatorClient coordinator, String task) {
        if (!coordinator.isTideline()) {
            return CompletableFuture.completedFuture(LastRebalance.builder().build());
        }
        return coordinator.call(
                Apis.DESCRIBE_REBALANCES, new DescribeRebalancesRequest(List.of(coordinator.group())), response -> {
                    LastRebalance last = response.groups().get(0);
                    ClientErrors.check(last.errorCode(), null, task);
                    return last;
                });
    }

    private static <A, B> Map<TopicPartition, B> inOrder(Map<TopicPartition, A> offsets, Function<A, B> change) {
        return Collections.unmodifiableMap(new TreeMap<>(ByTopic.mapValues(offsets, change)));
    }

    private static List<TopicPartition> assignmentOf(DescribedGroup group, DescribedGroupMember member) {
        try {
            return group.protocolType().equals(ConsumerProtocol.TYPE)
                    ? List.copyOf(MemberMetadata.readAssignment(member.memberAssignment()))
                    : List.of();
        } catch (MalformedException somethingElse) {
            return List.of();
        }
    }
}
