package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PositionTest extends OnFakeNodes {
    @Test
    void positionWaitsForTheSeekAndNeedsNoPollSoTheNextRecordIsRead() {
        keepALog();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        first.on(Apis.LIST_OFFSETS, any -> gate.thenApply(open -> listed(1)).join());
        Producer<String, String> producer = producer(connect()).build();
        producer.send("t", "old").join();
        Consumer<String, String> consumer = assigned(consumer(connect()));
        consumer.seekToEnd(FakeNode.PARTITION);

        CompletableFuture<Long> position = CompletableFuture.supplyAsync(() -> consumer.position(FakeNode.PARTITION));
        eventually().until(() -> !first.requests(ListOffsetsRequest.class).isEmpty());
        assertThat(position).isNotDone();
        first.on(Apis.FETCH, request -> fetched(request, batch(0, 0, "old"), batch(1, 0, "new")));
        gate.complete(null);

        assertThat(position).succeedsWithin(LIMIT).isEqualTo(1L);
        assertThat(consumer.poll(LIMIT)).extracting(ReceivedRecord::value).containsExactly("new");
        assertThat(consumer.position(FakeNode.PARTITION)).isEqualTo(2);
    }

    @Test
    void waitEndsAtTheRequestTimeout() {
        Tideline client = connect(options -> options.requestTimeout(Duration.ofMillis(100)));

        assertThatThrownBy(() -> assigned(consumer(client)).position(FakeNode.PARTITION))
                .isInstanceOf(TimedOutException.class)
                .hasMessageStartingWith("Could not find the position in t-0 within 100 ms.");
    }

    @Test
    void waitEndsWithWhatAPollWouldThrow() throws IOException {
        Consumer<String, String> strict = assigned(consumer(connect()).offsetReset(OffsetReset.FAIL));
        assertThatThrownBy(() -> strict.position(FakeNode.PARTITION)).isInstanceOf(NoPositionException.class);
        assertThatThrownBy(() -> strict.position(new TopicPartition("t", 1))).hasMessageContaining("is not assigned");

        first.close();
        Tideline alone = connect(options -> options.connectTimeout(Duration.ofMillis(50)));
        assertThatThrownBy(() -> assigned(consumer(alone)).position(FakeNode.PARTITION))
                .isInstanceOf(UnreachableException.class);
    }

    @Test
    void waitEndsWhenThePartitionGoes() {
        Consumer<String, String> consumer = assigned(consumer(connect()));
        CompletableFuture<Long> position = CompletableFuture.supplyAsync(() -> consumer.position(FakeNode.PARTITION));
        eventually().until(() -> !first.requests(ListOffsetsRequest.class).isEmpty());

        consumer.unsubscribe();

        assertThat(position).failsWithin(LIMIT).withThrowableThat().withMessageContaining("no longer assigned");
    }

    private static Consumer<String, String> assigned(ConsumerBuilder<String, String> builder) {
        Consumer<String, String> consumer = builder.build();
        consumer.assign(List.of(FakeNode.PARTITION));
        return consumer;
    }

    private static ListOffsetsResponse listed(long offset) {
        return new ListOffsetsResponse(
                0,
                List.of(new ListOffsetsTopicResponse(
                        "t",
                        List.of(ListOffsetsPartitionResponse.builder()
                                .offset(offset)
                                .build()))));
    }
}
