package io.tideline.broker.api.fetch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.FetchRequest;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FetchSessionCacheTest {
    private long nowMillis;
    private final FetchSessionCache sessions = new FetchSessionCache(40_000, () -> nowMillis, new SplittableRandom(1));

    @Test
    void withoutRoomAConsumerGoesWithoutUntilASessionIsAbandoned() {
        int first = open("ann", 90);
        assertThat(open("bob", 90)).isZero();

        nowMillis += 120_000;

        assertThat(open("bob", 90)).isNotZero();
        assertThat(sessions.admit(request(first, 1, 0), "ann", false)).isInstanceOf(FetchSessionCache.Refused.class);
    }

    @Test
    void aSessionThatOutgrowsTheRoomEnds() {
        int id = open("ann", 1);

        assertThat(sessions.admit(request(id, 1, 200), "ann", false))
                .isEqualTo(new FetchSessionCache.Refused(ErrorCode.FETCH_SESSION_ID_NOT_FOUND));
        assertThat(open("ann", 90)).isNotZero();
    }

    @Test
    void noSessionKeepsANameThatNoTopicCouldHave() {
        String name = "x".repeat(30_000);

        assertThat(((FetchSessionCache.Granted) sessions.admit(request(0, 0, 1, name), "ann", false)).session().id)
                .isZero();
        assertThat(sessions.admit(request(open("ann", 1), 1, 1, name), "ann", false))
                .isInstanceOf(FetchSessionCache.Refused.class);
    }

    @Test
    void anotherUserCanNeitherUseNorCloseASession() {
        int id = open("ann", 1);

        assertThat(sessions.admit(request(id, 1, 0), "bob", false)).isInstanceOf(FetchSessionCache.Refused.class);
        sessions.admit(request(id, -1, 0), "bob", false);

        assertThat(sessions.admit(request(id, 1, 0), "ann", false)).isInstanceOf(FetchSessionCache.Granted.class);
    }

    private int open(String user, int partitions) {
        FetchSession session =
                ((FetchSessionCache.Granted) sessions.admit(request(0, 0, partitions), user, false)).session();
        sessions.release(session);
        return session.id;
    }

    private static FetchRequest request(int id, int epoch, int partitions) {
        return request(id, epoch, partitions, "orders");
    }

    private static FetchRequest request(int id, int epoch, int partitions, String topic) {
        return FetchRequest.builder()
                .sessionId(id)
                .sessionEpoch(epoch)
                .topics(List.of(FetchRequest.FetchTopic.builder()
                        .topic(topic)
                        .partitions(IntStream.range(0, partitions)
                                .mapToObj(index -> FetchRequest.FetchPartition.builder()
                                        .partition(index)
                                        .build())
                                .toList())
                        .build()))
                .build();
    }
}
