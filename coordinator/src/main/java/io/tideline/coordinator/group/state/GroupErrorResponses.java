package io.tideline.coordinator.group.state;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ConsumerGroupHeartbeatResponse;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitResponse;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import io.tideline.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import io.tideline.protocol.message.OffsetDeleteResponse;
import io.tideline.protocol.message.SyncGroupResponse;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds the error responses of the group APIs. */
public final class GroupErrorResponses {
    private GroupErrorResponses() {}

    public static JoinGroupResponse toJoin(ErrorCode error, String memberId) {
        return JoinGroupResponse.builder()
                .errorCode(error.code())
                .memberId(memberId)
                .build();
    }

    public static ConsumerGroupHeartbeatResponse toHeartbeat(ErrorCode error, @Nullable String message) {
        return ConsumerGroupHeartbeatResponse.builder()
                .errorCode(error.code())
                .errorMessage(message)
                .build();
    }

    public static SyncGroupResponse toSync(ErrorCode error) {
        return SyncGroupResponse.builder().errorCode(error.code()).build();
    }

    public static OffsetDeleteResponse toOffsetDelete(ErrorCode error) {
        return OffsetDeleteResponse.builder().errorCode(error.code()).build();
    }

    public static OffsetCommitResponse toCommit(
            OffsetCommitRequest request, Function<OffsetCommitRequestPartition, ErrorCode> errorOf) {
        return OffsetCommitResponse.builder()
                .topics(request.topics().stream()
                        .map(topic -> new OffsetCommitResponseTopic(
                                topic.name(),
                                topic.topicId(),
                                topic.partitions().stream()
                                        .map(asked -> new OffsetCommitResponsePartition(
                                                asked.partitionIndex(),
                                                errorOf.apply(asked).code()))
                                        .toList()))
                        .toList())
                .build();
    }
}
