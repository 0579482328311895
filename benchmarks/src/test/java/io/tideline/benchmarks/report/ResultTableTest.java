package io.tideline.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultTableTest {
    private static final Row RATE = Row.rate("Rate", 1, new RowTarget.AtLeast(1));
    private static final Row PAUSE = Row.worst("Pause", 2, new RowTarget.AtMost(0.25));
    private static final Row LOST = Row.count("Lost", new RowTarget.Zero());

    private ResultTable table = tableOf(Contender.KAFKA, Contender.TIDELINE);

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

    @Test
    void eachRowIsHeldAgainstTheKafkaThatDidBetterOnIt() {
        table = tableOf(Contender.values());
        add(RATE, Contender.TIDELINE, 100);
        add(RATE, Contender.KAFKA, 80);
        add(RATE, Contender.KAFKA_TUNED, 125);
        add(RATE, Contender.KAFKA_FSYNC, 200);
        add(PAUSE, Contender.TIDELINE, 3);
        add(PAUSE, Contender.KAFKA, 10);
        add(PAUSE, Contender.KAFKA_TUNED, 20);

        assertThat(table.toMarkdown()).startsWith("""
                | Measure | Tideline | Kafka | Tuned Kafka | Kafka with fsync | Ratio to the better Kafka | Ratio to Kafka with fsync | Target | Result |
                |---|---|---|---|---|---|---|---|---|
                | Rate | 100.0 | 80.0 | 125.0 | 200.0 | 0.80 | 0.50 | at least 1.0 x Kafka | **missed** |
                | Pause | 3.00 | 10.00 | 20.00 | skipped | 0.30 |  | at most 0.25 x Kafka | **missed** |
                """);
        assertThat(table.toSvg()).contains(">0.8, missed<", ">3.3, missed<");
    }

    @Test
    void failedKafkaDoesNotLeaveTheOtherAsTheBetter() {
        table = tableOf(Contender.TIDELINE, Contender.KAFKA, Contender.KAFKA_TUNED);
        add(RATE, Contender.TIDELINE, 100);
        add(RATE, Contender.KAFKA, 80);
        table.fail(Contender.KAFKA_TUNED, RATE);

        assertThat(table.toMarkdown())
                .contains("| Rate | 100.0 | 80.0 | failed |  | at least 1.0 x Kafka | not judged |");
    }

    private static ResultTable tableOf(Contender... contenders) {
        return new ResultTable(List.of(RATE, PAUSE, LOST), List.of(contenders));
    }

    private void add(Row row, Contender contender, double... values) {
        Arrays.stream(values).forEach(value -> table.add(contender, row.sample(value)));
    }
}
