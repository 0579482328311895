package io.tideline.protocol.offset;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.ListOffsetsRequest;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import io.tideline.protocol.message.ListOffsetsResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OffsetSearchTest {
    private final List<Long> timestamps = new ArrayList<>(List.of(10L, 20L));
    private Runnable afterEachAnswer = () -> {};

    @Test
    void aTimeGivesTheFirstRecordFromThenOnOrTheEnd() {
        assertThat(offsetAt(15)).isEqualTo(1);
        assertThat(offsetAt(21)).isEqualTo(2);
    }

    @Test
    void aRecordThatArrivesBetweenTheQuestionsIsNotSkipped() {
        afterEachAnswer = () -> timestamps.add(30L);

        assertThat(offsetAt(25)).isEqualTo(2);
    }

    private long offsetAt(long time) {
        return new OffsetSearch(this::answer, OffsetSearch.READ_UNCOMMITTED)
                .find(List.of(new ListOffsetsTopic("orders", List.of(new ListOffsetsPartition(0, -1, time)))))
                .join()
                .get(0)
                .partitions()
                .get(0)
                .offset();
    }

    private CompletableFuture<ListOffsetsResponse> answer(ListOffsetsRequest request) {
        long time = request.topics().get(0).partitions().get(0).timestamp();
        long offset = time == OffsetSearch.LATEST
                ? timestamps.size()
                : IntStream.range(0, timestamps.size())
                        .filter(at -> timestamps.get(at) >= time)
                        .findFirst()
                        .orElse(-1);
        afterEachAnswer.run();
        return CompletableFuture.completedFuture(new ListOffsetsResponse(
                0,
                List.of(new ListOffsetsTopicResponse(
                        "orders",
                        List.of(ListOffsetsPartitionResponse.builder()
                                .offset(offset)
                                .build())))));
    }
}
