package io.tideline.client.internal.consumer;

import io.tideline.client.Assignor;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.network.ClientMetadata;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The work of a classic group's leader: it computes the assignment, and then watches the group's topics. Owned by the
 * loop.
 */
final class GroupLeader {
    private final ClientMetadata metadata;
    private final CoordinatorClient coordinator;
    private Set<String> topics = Set.of();
    private @Nullable Map<String, Integer> assignedFrom;

    GroupLeader(ClientMetadata metadata, CoordinatorClient coordinator) {
        this.metadata = metadata;
        this.coordinator = coordinator;
    }

    CompletableFuture<List<SyncGroupRequestAssignment>> assign(
            Assignor assignor, List<JoinGroupResponseMember> joined) {
        List<SubscribedMember> members = watchTopicsOf(joined);
        return metadata.refresh().thenApply(refreshed -> {
            assignedFrom = partitionCounts();
            return Assignors.assign(assignor, members, assignedFrom).entrySet().stream()
                    .map(share -> new SyncGroupRequestAssignment(
                            share.getKey(), MemberMetadata.writeAssignment(share.getValue())))
                    .toList();
        });
    }

    /**
     * For a static leader that has rejoined with no rebalance. A topic may have grown while it was away, so it asks the
     * coordinator what the current assignment covers.
     */
    CompletableFuture<Void> resume(List<JoinGroupResponseMember> joined) {
        watchTopicsOf(joined);
        return assignedCounts().thenCompose(counts -> metadata.refresh().thenRun(() -> assignedFrom = counts));
    }

    /**
     * How many partitions of each topic the group's members have between them, according to the coordinator. Any member
     * may ask.
     */
    CompletableFuture<Map<String, Integer>> assignedCounts() {
        return coordinator.call(
                Apis.DESCRIBE_GROUPS, new DescribeGroupsRequest(List.of(coordinator.group()), false), this::countsIn);
    }

    /** A new rebalance has begun. */
    void resign() {
        assignedFrom = null;
    }

    /** Those of all members, as of the last rebalance that this one led. */
    Set<String> topics() {
        return topics;
    }

    /** Whether a topic has appeared, grown or gone since the assignment. */
    boolean isOutdated() {
        return assignedFrom != null && !assignedFrom.equals(partitionCounts());
    }

    private List<SubscribedMember> watchTopicsOf(List<JoinGroupResponseMember> joined) {
        List<SubscribedMember> members = joined.stream()
                .map(member ->
                        MemberMetadata.readSubscription(member.memberId(), member.groupInstanceId(), member.metadata()))
                .toList();
        topics = members.stream().flatMap(member -> member.topics().stream()).collect(Collectors.toSet());
        topics.forEach(metadata::want);
        return members;
    }

    private Map<String, Integer> countsIn(DescribeGroupsResponse response) {
        DescribeGroupsResponse.DescribedGroup group = response.groups().get(0);
        ClientErrors.check(group.errorCode(), null, "describe group '" + coordinator.group() + "'");
        return group.members().stream()
                .flatMap(member -> MemberMetadata.readAssignment(member.memberAssignment()).stream())
                .collect(Collectors.toMap(TopicPartition::topic, partition -> 1, Integer::sum));
    }

    private Map<String, Integer> partitionCounts() {
        Map<String, Integer> counts = new HashMap<>();
        for (String name : topics) {
            ClientMetadata.Topic topic = metadata.topic(name);
            if (topic != null) {
                counts.put(name, topic.leaders().size());
            }
        }
        return counts;
    }
}
