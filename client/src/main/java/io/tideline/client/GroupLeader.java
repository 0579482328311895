package io.tideline.client;

import io.tideline.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import io.tideline.protocol.message.SyncGroupRequest.SyncGroupRequestAssignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the member that a round has made leader does: it assigns, and then watches the group's topics. Owned by the loop. */
final class GroupLeader {
    private final Metadata metadata;
    private Set<String> topics = Set.of();
    private @Nullable Map<String, Integer> assignedFrom;

    GroupLeader(Metadata metadata) {
        this.metadata = metadata;
    }

    CompletableFuture<List<SyncGroupRequestAssignment>> assign(
            Assignor assignor, List<JoinGroupResponseMember> joined) {
        List<Subscriber> members = joined.stream()
                .map(member -> ConsumerProtocol.readSubscription(
                        member.memberId(), member.groupInstanceId(), member.metadata()))
                .toList();
        topics = members.stream().flatMap(member -> member.topics().stream()).collect(Collectors.toSet());
        topics.forEach(metadata::want);
        return metadata.refresh().thenApply(refreshed -> {
            assignedFrom = partitionCounts();
            return assignor.assign(members, assignedFrom).entrySet().stream()
                    .map(share -> new SyncGroupRequestAssignment(
                            share.getKey(), ConsumerProtocol.writeAssignment(share.getValue())))
                    .toList();
        });
    }

    /** A new round has begun. */
    void resign() {
        assignedFrom = null;
    }

    /** Those of all members, as of the last round that this one led. */
    Set<String> topics() {
        return topics;
    }

    /** Whether a topic has appeared, grown or gone since the assignment. */
    boolean isOutdated() {
        return assignedFrom != null && !assignedFrom.equals(partitionCounts());
    }

    private Map<String, Integer> partitionCounts() {
        Map<String, Integer> counts = new HashMap<>();
        for (String name : topics) {
            Metadata.Topic topic = metadata.topic(name);
            if (topic != null) {
                counts.put(name, topic.leaders().size());
            }
        }
        return counts;
    }
}
