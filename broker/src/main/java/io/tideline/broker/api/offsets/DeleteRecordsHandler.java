package io.tideline.broker.api.offsets;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.LeaderLookup;
import io.tideline.broker.routing.PartitionRouter;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DeleteRecordsRequest;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import io.tideline.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import io.tideline.protocol.message.DeleteRecordsResponse;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import io.tideline.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Moves the log start offset of partitions, and answers once that is durable on all their in-sync replicas. */
public final class DeleteRecordsHandler implements ApiHandler<DeleteRecordsRequest, DeleteRecordsResponse> {
    private static final long HIGH_WATERMARK = -1;

    /** Bounds how long the request of a client that has gone away is kept. */
    private static final long LONGEST_WAIT_MILLIS = 300_000;

    private final PartitionRouter router;
    private final Shard shard;

    public DeleteRecordsHandler(PartitionRouter router, Shard shard) {
        this.router = router;
        this.shard = shard;
    }

    @Override
    public void handle(DeleteRecordsRequest request, Exchange<DeleteRecordsResponse> exchange) {
        shard.execute(() -> new Deletion(request, exchange).start(request));
    }

    private static DeleteRecordsPartitionResult refused(DeleteRecordsPartition asked, ErrorCode error) {
        return new DeleteRecordsPartitionResult(asked.partitionIndex(), -1, error.code());
    }

    /** One request, on the shard's loop. Until a partition's outcome is known, its answer is {@code REQUEST_TIMED_OUT}. */
    private final class Deletion {
        private final Exchange<DeleteRecordsResponse> exchange;
        private final List<DeleteRecordsTopicResult> topics = new ArrayList<>();
        private final List<Runnable> waits = new ArrayList<>();
        private final Runnable cancelTimeout;
        private int unfinished = 1;

        Deletion(DeleteRecordsRequest request, Exchange<DeleteRecordsResponse> exchange) {
            this.exchange = exchange;
            this.cancelTimeout = shard.schedule(
                    this::answer,
                    Math.min(AsyncResponses.timeout(request.timeoutMs()).toMillis(), LONGEST_WAIT_MILLIS));
        }

        void start(DeleteRecordsRequest request) {
            for (DeleteRecordsTopic topic : request.topics()) {
                List<DeleteRecordsPartitionResult> answers = new ArrayList<>();
                topics.add(new DeleteRecordsTopicResult(topic.name(), answers));
                for (DeleteRecordsPartition asked : topic.partitions()) {
                    int place = answers.size();
                    answers.add(refused(asked, ErrorCode.REQUEST_TIMED_OUT));
                    unfinished++;
                    delete(topic.name(), asked, answer -> {
                        answers.set(place, answer);
                        finishOne();
                    });
                }
            }
            finishOne();
        }

        private void delete(String topic, DeleteRecordsPartition asked, Consumer<DeleteRecordsPartitionResult> answer) {
            LeaderLookup lookup = router.find(topic, asked.partitionIndex(), Shard.ANY_EPOCH);
            if (lookup instanceof LeaderLookup.NotLed notLed) {
                answer.accept(refused(asked, notLed.error()));
            } else if (InternalTopic.named(topic).isPresent()) {
                answer.accept(refused(asked, ErrorCode.INVALID_TOPIC_EXCEPTION));
            } else {
                waits.add(shard.deleteRecords(
                        ((LeaderLookup.Led) lookup).partition(),
                        asked.offset() == HIGH_WATERMARK ? OptionalLong.empty() : OptionalLong.of(asked.offset()),
                        result -> answer.accept(new DeleteRecordsPartitionResult(
                                asked.partitionIndex(),
                                result.startOffset(),
                                result.error().code()))));
            }
        }

        private void finishOne() {
            if (--unfinished == 0) {
                answer();
            }
        }

        private void answer() {
            cancelTimeout.run();
            waits.forEach(Runnable::run);
            exchange.respond(DeleteRecordsResponse.builder().topics(topics).build());
        }
    }
}
