package io.tideline.log.cleaning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LatestOffsetsTest {
    private static final LatestOffsets.Hash HASH = LatestOffsets.Hash.seeded(1);

    @Test
    void keysThatAllCollideKeepTheirOwnOffsets() {
        LatestOffsets latest = new LatestOffsets(100, 1 << 20, (bytes, from, to) -> 7);
        for (int i = 0; i < 1_000; i++) {
            assertThat(latest.put(key(i % 500), 100 + i)).isTrue();
        }

        for (int i = 0; i < 500; i++) {
            assertThat(latest.get(key(i))).isEqualTo(600 + i);
        }
        assertThat(latest.get(key(500))).isEqualTo(LatestOffsets.ABSENT);
        assertThat(latest.get(new byte[0])).isEqualTo(LatestOffsets.ABSENT);
    }

    @Test
    void staysWithinItsBudgetAndStillUpdatesWhenFull() {
        int budget = 1 << 20;
        LatestOffsets latest = new LatestOffsets(0, budget, HASH);
        int keys = 0;
        while (latest.put(key(keys), keys)) {
            keys++;
        }

        assertThat(latest.sizeBytes()).isBetween(budget / 2L, (long) budget);
        assertThat(IntStream.range(0, keys)).allMatch(i -> latest.get(key(i)) == i);
        assertThat(latest.get(key(keys))).isEqualTo(LatestOffsets.ABSENT);
        assertThat(latest.put(key(0), keys)).isTrue();
        assertThat(latest.get(key(0))).isEqualTo(keys);
    }

    @Test
    void takesAFirstKeyThatIsLargerThanItsBudget() {
        LatestOffsets latest = new LatestOffsets(0, 10_000, HASH);

        assertThat(latest.put(new byte[200_000], 3)).isTrue();
        assertThat(latest.put(key(1), 4)).isFalse();
        assertThat(latest.get(new byte[200_000])).isEqualTo(3);
    }

    @Test
    void endsWhereOffsetsNoLongerFit() {
        LatestOffsets latest = new LatestOffsets(1L << 40, 10_000, HASH);

        assertThat(latest.put(key(1), (1L << 40) + Integer.MAX_VALUE)).isTrue();
        assertThat(latest.put(key(1), (1L << 40) + Integer.MAX_VALUE + 1)).isFalse();
        assertThat(latest.get(key(1))).isEqualTo((1L << 40) + Integer.MAX_VALUE);
    }

    private static byte[] key(int number) {
        return ("key " + number).getBytes(UTF_8);
    }
}
