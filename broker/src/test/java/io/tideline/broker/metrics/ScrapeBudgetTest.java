package io.tideline.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScrapeBudgetTest {
    @Test
    void longNamesRunOutOfRoomAndAreCountedWhileShortOnesStillFit() {
        ScrapeBudget budget = new ScrapeBudget();
        String group = "g".repeat(1_024);

        long admitted = IntStream.range(0, 30_000)
                .filter(offset -> budget.admits(3, "orders", group))
                .count();

        assertThat(admitted).isBetween(2_000L, 3_000L);
        assertThat(budget.omittedSeries()).isEqualTo(3 * (30_000 - admitted));
        assertThat(budget.admits(1, "t", "")).isTrue();
    }
}
