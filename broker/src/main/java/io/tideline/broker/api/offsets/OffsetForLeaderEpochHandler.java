package io.tideline.broker.api.offsets;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;

/** Lets a consumer check, after a change of leader, that the records it has read are still in the log. */
final class OffsetForLeaderEpochHandler
        implements ApiHandler<OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse> {
    private final PartitionRouter router;
    private final Shard shard;

    OffsetForLeaderEpochHandler(PartitionRouter router, Shard shard) {
        this.router = router;
        this.shard = shard;
    }

    @Override
    public void handle(OffsetForLeaderEpochRequest request, Exchange<OffsetForLeaderEpochResponse> exchange) {
        shard.execute(() -> exchange.respond(OffsetForLeaderEpochResponse.builder()
                .topics(request.topics().stream()
                        .map(topic -> new OffsetForLeaderTopicResult(
                                topic.topic(),
                                topic.partitions().stream()
                                        .map(partition -> answer(topic.topic(), partition))
                                        .toList()))
                        .toList())
                .build()));
    }

    private EpochEndOffset answer(String topic, OffsetForLeaderPartition asked) {
        EpochEndOffset.Builder answer = EpochEndOffset.builder().partition(asked.partition());
        LeaderLookup lookup = router.find(topic, asked.partition(), asked.currentLeaderEpoch());
        if (lookup instanceof LeaderLookup.Led led) {
            shard.endOfEpoch(led.partition(), asked.leaderEpoch())
                    .ifPresent(end -> answer.leaderEpoch(end.epoch()).endOffset(end.endOffset()));
        } else if (lookup instanceof LeaderLookup.NotLed notLed) {
            answer.errorCode(notLed.error().code());
        }
        return answer.build();
    }
}
