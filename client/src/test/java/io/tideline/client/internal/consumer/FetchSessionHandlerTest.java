package io.tideline.client.internal.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchResponse;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FetchSessionHandlerTest {
    private static final UUID TOPIC = new UUID(1, 2);

    private final FetchSessionHandler session = new FetchSessionHandler();

    @Test
    void afterTheFirstRequestOnlyChangesAreNamed() {
        assertThat(fetch(40, 0).topics().get(0).partitions()).hasSize(40);
        session.onAnswer(FetchResponse.builder().sessionId(7).build());

        FetchRequest next = fetch(39, 5);

        assertThat(List.of(next.sessionId(), next.sessionEpoch())).containsExactly(7, 1);
        assertThat(next.topics().get(0).partitions())
                .extracting(FetchRequest.FetchPartition::fetchOffset)
                .containsExactly(5L);
        assertThat(next.forgottenTopicsData()).containsExactly(new FetchRequest.ForgottenTopic("", TOPIC, List.of(39)));
    }

    @Test
    void afterALostAnswerOrADeclinedSessionAllAreNamedAgain() {
        fetch(40, 0);
        session.onAnswer(FetchResponse.builder().sessionId(7).build());
        fetch(40, 1);

        session.onAnswer(null);
        FetchRequest again = fetch(40, 1);
        assertThat(List.of(again.sessionId(), again.sessionEpoch())).containsExactly(7, 0);
        assertThat(again.topics().get(0).partitions()).hasSize(40);

        session.onAnswer(FetchResponse.builder().build());
        assertThat(fetch(40, 1).topics().get(0).partitions()).hasSize(40);
    }

    private FetchRequest fetch(int partitions, long offsetOfFirst) {
        return session.narrow(
                FetchRequest.builder(),
                List.of(new FetchRequest.FetchTopic(
                        "orders",
                        TOPIC,
                        IntStream.range(0, partitions)
                                .mapToObj(index -> FetchRequest.FetchPartition.builder()
                                        .partition(index)
                                        .fetchOffset(index == 0 ? offsetOfFirst : 0)
                                        .build())
                                .toList())),
                false);
    }
}
