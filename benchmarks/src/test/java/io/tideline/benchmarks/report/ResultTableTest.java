package io.tideline.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultTableTest {
    private static final Row RATE = new Row("Rate", Statistic.MEDIAN, 1, new RowTarget.AtLeast(1));
    private static final Row PAUSE = new Row("Pause", Statistic.MAXIMUM, 2, new RowTarget.AtMost(0.25));
    private static final Row LOST = Row.count("Lost", new RowTarget.Zero());

    private final ResultTable table =
            new ResultTable(List.of(RATE, PAUSE, LOST), List.of(Contender.KAFKA, Contender.TIDELINE));

    @Test
    void showsFiguresRatiosAndTargetsMet() {
        add(RATE, Contender.TIDELINE, 130, 90, 100);
        add(RATE, Contender.KAFKA, 70, 90);
        add(PAUSE, Contender.TIDELINE, 0.5, 3);
        add(PAUSE, Contender.KAFKA, 12, 9);
        add(LOST, Contender.TIDELINE, 0, 0);
        add(LOST, Contender.KAFKA, 600, 900);

        assertThat(table.toMarkdown()).isEqualTo("""
                | Measure | Tideline | Kafka | Ratio to Kafka | Target | Result |
                |---|---|---|---|---|---|
                | Rate | 100.0 (90.0 to 130.0) | 80.0 (70.0 to 90.0) | 1.25 | at least 1.0 x Kafka | met |
                | Pause | 3.00 | 12.00 | 0.25 | at most 0.25 x Kafka | met |
                | Lost | 0 | 1,500 |  | none | met |
                """);
    }

    @Test
    void narrowMissIsAMissEvenIfTheRatioRoundsToTheTarget() {
        add(RATE, Contender.TIDELINE, 99.9);
        add(RATE, Contender.KAFKA, 100);
        add(PAUSE, Contender.TIDELINE, 3.01);
        add(PAUSE, Contender.KAFKA, 12);
        add(LOST, Contender.TIDELINE, 0, 1, 0);

        assertThat(table.toMarkdown().lines().skip(2)).hasSize(3).allMatch(line -> line.endsWith("| **missed** |"));
    }

    @Test
    void targetIsNotJudgedWithoutItsFigures() {
        add(RATE, Contender.TIDELINE, 100);

        assertThat(table.toMarkdown().lines().skip(2)).hasSize(3).allMatch(line -> line.endsWith("| not judged |"));
    }

    @Test
    void oneFailedRepeatVoidsTheOthers() {
        add(LOST, Contender.TIDELINE, 0);
        table.fail(Contender.TIDELINE, LOST);

        assertThat(table.toMarkdown()).contains("| Lost | failed | skipped |  | none | **missed** |");
    }

    private void add(Row row, Contender contender, double... values) {
        Arrays.stream(values).forEach(value -> table.add(contender, row.sample(value)));
    }
}
