package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import io.tideline.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;
import io.tideline.protocol.record.BatchRewriter;
import io.tideline.protocol.record.RecordBatch;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ConsumerTest extends OnFakeNodes {
    @Test
    void damagedBatchIsReportedAfterWhatPrecedesItAndFetchedAgain() {
        RecordBatch damaged = batch(1, 0, "b");
        damaged.bytes().setByte(damaged.sizeInBytes() - 2, 'x');
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), damaged, batch(2, 0, "c")));
        Consumer<String, String> consumer = atOffsetZero(consumer(connect()));

        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("a");
        assertThatThrownBy(() -> consumer.poll(LIMIT))
                .hasMessage("Cannot read the record at offset 1 of t-0: its batch does not match its checksum.");
        UnreadableRecordException again =
                catchThrowableOfType(UnreadableRecordException.class, () -> consumer.poll(LIMIT));
        assertThat(again.raw()).isEmpty();

        consumer.skip(again);
        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("c");
    }

    @Test
    void afterATruncationItGoesOnWhereTheLogChanged() {
        Consumer<String, String> consumer = readThreeAndLoseTwo(consumer(connect()));

        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("B", "C", "D");
    }

    @Test
    void truncationIsAnErrorWhereResetsAre() {
        Consumer<String, String> consumer =
                readThreeAndLoseTwo(consumer(connect()).offsetReset(OffsetReset.FAIL));

        assertThatThrownBy(() -> consumer.poll(LIMIT))
                .isInstanceOf(NoPositionException.class)
                .hasMessageContaining("truncated to offset 1 after it had been read up to 3");
        consumer.seek(FakeNode.PARTITION, 3);
        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("D");
    }

    @Test
    void longerLogThatNeverHadTheEpochReadIsATruncationToo() {
        formClusterLedBy(first, 1);
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), batch(1, 1, "b")));
        second.on(Apis.OFFSET_FOR_LEADER_EPOCH, any -> epochEnd(0, 9));
        Consumer<String, String> consumer = atOffsetZero(consumer(connect()).offsetReset(OffsetReset.FAIL));
        assertThat(consumer.poll(LIMIT)).hasSize(2);

        formClusterLedBy(second, 2);

        assertThatThrownBy(() -> consumer.poll(LIMIT)).isInstanceOf(NoPositionException.class);
    }

    @Test
    void errorFromADeserializerLosesNoRecordBeforeIt() {
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), batch(1, 0, "too deep")));
        Consumer<String, String> consumer = atOffsetZero(connect().consumer(Deserializer.string(), bytes -> {
            if (bytes.length > 1) {
                throw new StackOverflowError();
            }
            return "read";
        }));

        assertThat(consumer.poll(LIMIT)).hasSize(1);
        assertThatThrownBy(() -> consumer.poll(LIMIT)).isInstanceOf(StackOverflowError.class);
        assertThat(consumer.positions()).containsEntry(FakeNode.PARTITION, 1L);
    }

    @Test
    void pollEndsWithTheBatchThatTakesItPastTheFetchSize() {
        String large = "x".repeat(600);
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, large), batch(1, 0, large), batch(2, 0, large)));

        assertThat(atOffsetZero(consumer(connect()).fetchBytes(1000)).poll(LIMIT))
                .hasSize(2);
    }

    @Test
    void positionMovesOverWhatCompactionHasRemoved() {
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), BatchRewriter.gap(1, 9, 0)));
        Consumer<String, String> consumer = atOffsetZero(consumer(connect()));

        assertThat(consumer.poll(LIMIT)).hasSize(1);
        assertThat(consumer.positions()).containsEntry(FakeNode.PARTITION, 9L);
        assertThat(consumer.lag()).containsEntry(FakeNode.PARTITION, 0L);
    }

    @Test
    void fetchingStopsWhileTheBufferIsFull() {
        first.on(
                Apis.FETCH,
                request -> fetched(
                        request,
                        batch(request.topics().get(0).partitions().get(0).fetchOffset(), 0, "x".repeat(600))));
        Consumer<String, String> consumer =
                atOffsetZero(consumer(connect()).fetchBytes(1000).maxPollRecords(1));

        for (int polled = 1; polled <= 50; polled++) {
            assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::offset).containsExactly(polled - 1L);
            int ahead = polled + 2;
            eventually().until(() -> first.requests(FetchRequest.class).size() >= ahead);
        }
        assertThat(first.requests(FetchRequest.class)).hasSize(52);
    }

    @Test
    void consumerWithARackReadsFromTheReplicaThatTheLeaderNames() {
        formClusterLedBy(first, 0);
        first.on(
                Apis.FETCH,
                request -> fetched(FetchResponse.PartitionData.builder()
                        .preferredReadReplica(request.rackId().equals("b") ? 2 : -1)
                        .build()));
        second.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "near")));

        assertThat(atOffsetZero(consumer(connect()).rack("b")).poll(LIMIT))
                .extracting(ReceivedRecord::value)
                .containsExactly("near");
    }

    @Test
    void anotherThreadCanWakeOrCloseAPollButNotJoinIt() {
        Consumer<String, String> consumer = atOffsetZero(consumer(connect()));
        CompletableFuture<?> woken = CompletableFuture.supplyAsync(() -> consumer.poll(Duration.ofHours(1)));
        eventually().until(() -> !first.requests(FetchRequest.class).isEmpty());

        assertThatThrownBy(() -> consumer.poll(Duration.ZERO)).hasMessageContaining("Another poll is under way");
        consumer.wakeUp();
        assertThat(woken).succeedsWithin(LIMIT).isEqualTo(List.of());

        CompletableFuture<?> closed = CompletableFuture.supplyAsync(() -> consumer.poll(Duration.ofHours(1)));
        consumer.close();
        assertThat(closed).succeedsWithin(LIMIT).isEqualTo(List.of());
        assertThat(consumer.isOpen()).isFalse();
        assertThatThrownBy(() -> consumer.poll(Duration.ZERO)).hasMessageContaining("has been closed");
    }

    @Test
    void stringsThatAreNotUtf8AreRefusedAndNotMended() {
        assertThatThrownBy(() -> Deserializer.string().deserialize(new byte[] {(byte) 0xE9}))
                .isInstanceOf(CharacterCodingException.class);
    }

    private static OffsetForLeaderEpochResponse epochEnd(int epoch, long endOffset) {
        return new OffsetForLeaderEpochResponse(
                0,
                List.of(new OffsetForLeaderTopicResult(
                        "t", List.of(new EpochEndOffset((short) 0, 0, epoch, endOffset)))));
    }

    private Consumer<String, String> readThreeAndLoseTwo(ConsumerBuilder<String, String> builder) {
        formClusterLedBy(first, 0);
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), batch(1, 0, "b", "c")));
        second.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "a"), batch(1, 1, "B", "C", "D")));
        second.on(Apis.OFFSET_FOR_LEADER_EPOCH, any -> epochEnd(0, 1));
        Consumer<String, String> consumer = atOffsetZero(builder);
        assertThat(consumer.poll(LIMIT)).hasSize(3);
        formClusterLedBy(second, 1);
        return consumer;
    }
}
