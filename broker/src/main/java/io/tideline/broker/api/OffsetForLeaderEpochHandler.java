package io.tideline.broker.api;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.partition.Lookup;
import io.tideline.broker.partition.Partitions;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest;
import io.tideline.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;

/** Lets a consumer check, after a change of leader, that the records it has read are still in the log. */
final class OffsetForLeaderEpochHandler
        implements ApiHandler<OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse> {
    private final Partitions partitions;

    OffsetForLeaderEpochHandler(Partitions partitions) {
        this.partitions = partitions;
    }

    @Override
    public void handle(OffsetForLeaderEpochRequest request, Exchange<OffsetForLeaderEpochResponse> exchange) {
        partitions
                .loop()
                .execute(() -> exchange.respond(OffsetForLeaderEpochResponse.builder()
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
        Lookup lookup = partitions.find(topic, asked.partition(), asked.currentLeaderEpoch());
        if (lookup instanceof Lookup.Led led) {
            led.leader()
                    .endOf(asked.leaderEpoch())
                    .ifPresent(end -> answer.leaderEpoch(end.epoch()).endOffset(end.endOffset()));
        } else if (lookup instanceof Lookup.NotLed notLed) {
            answer.errorCode(notLed.error().code());
        }
        return answer.build();
    }
}
