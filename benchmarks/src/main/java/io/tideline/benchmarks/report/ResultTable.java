package io.tideline.benchmarks.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Collects samples and renders them as Markdown. */
public final class ResultTable {
    private record Cell(Row row, Contender contender) {}

    private final List<Row> rows;
    private final List<Contender> contenders;
    private final Map<Cell, List<Double>> samples = new HashMap<>();
    private final Set<Cell> failed = new HashSet<>();

    public ResultTable(List<Row> rows, List<Contender> contenders) {
        this.rows = List.copyOf(rows);
        this.contenders = contenders.stream().distinct().sorted().toList();
    }

    public void add(Contender contender, Sample sample) {
        samples.computeIfAbsent(new Cell(sample.row(), contender), cell -> new ArrayList<>())
                .add(sample.value());
    }

    /** Voids the cell. Showing only the repeats that went well would flatter the system. */
    public void fail(Contender contender, Row row) {
        failed.add(new Cell(row, contender));
    }

    public String toMarkdown() {
        List<Rival> rivals = Stream.of(Rival.values())
                .filter(rival -> contenders.contains(Contender.TIDELINE)
                        && !rival.setUpsAmong(contenders).isEmpty())
                .toList();
        List<String> header = new ArrayList<>(List.of("Measure"));
        contenders.forEach(contender -> header.add(contender.title()));
        rivals.forEach(rival -> header.add("Ratio to " + titleOf(rival)));
        header.addAll(List.of("Target", "Result"));

        StringBuilder text = new StringBuilder(line(header))
                .append("|---".repeat(header.size()))
                .append("|\n");
        for (Row row : rows) {
            List<String> cells = new ArrayList<>(List.of(row.label()));
            contenders.forEach(contender -> cells.add(show(new Cell(row, contender))));
            rivals.forEach(rival -> cells.add(ratio(row, rival)));
            RowTarget target = row.target();
            cells.addAll(target == null ? List.of("", "") : List.of(target.describe(), judge(row, target)));
            text.append(line(cells));
        }
        return text.toString();
    }

    /** Of the rows whose target is a ratio to Kafka. */
    public String toSvg() {
        List<Chart.Bar> bars = new ArrayList<>();
        for (Row row : rows) {
            double ratio = figure(row, Contender.TIDELINE).orElse(Double.NaN)
                    / figure(row, Rival.KAFKA).orElse(Double.NaN);
            String label = row.label().replaceFirst(", [^,]*$", "");
            if (row.target() instanceof RowTarget.AtLeast target && ratio > 0) {
                bars.add(new Chart.Bar(label, ratio, target.timesKafka()));
            } else if (row.target() instanceof RowTarget.AtMost target && ratio > 0) {
                bars.add(new Chart.Bar(label, 1 / ratio, 1 / target.timesKafka()));
            }
        }
        return Chart.of(bars);
    }

    private String titleOf(Rival rival) {
        List<Contender> setUps = rival.setUpsAmong(contenders);
        return setUps.size() == 1 ? setUps.get(0).title() : "the better Kafka";
    }

    /** Empty if any set-up that ran has no figure, since that one might have been the better. */
    private OptionalDouble figure(Row row, Rival rival) {
        List<OptionalDouble> figures = rival.setUpsAmong(contenders).stream()
                .map(setUp -> figure(row, setUp))
                .toList();
        if (figures.stream().anyMatch(OptionalDouble::isEmpty)) {
            return OptionalDouble.empty();
        }
        DoubleStream values = figures.stream().mapToDouble(OptionalDouble::getAsDouble);
        return row.better() == Row.Better.HIGHER ? values.max() : values.min();
    }

    private OptionalDouble figure(Row row, Contender contender) {
        Cell cell = new Cell(row, contender);
        List<Double> values = samples.get(cell);
        return values == null || failed.contains(cell)
                ? OptionalDouble.empty()
                : OptionalDouble.of(row.statistic().of(values));
    }

    /** A median comes with the range of its samples. */
    private String show(Cell cell) {
        List<Double> values = samples.get(cell);
        if (failed.contains(cell)) {
            return "failed";
        }
        if (values == null) {
            return "skipped";
        }
        Row row = cell.row();
        String figure = format(row.statistic().of(values), row.decimals());
        if (row.statistic() != Statistic.MEDIAN || values.size() == 1) {
            return figure;
        }
        return "%s (%s to %s)"
                .formatted(
                        figure,
                        format(Collections.min(values), row.decimals()),
                        format(Collections.max(values), row.decimals()));
    }

    private String ratio(Row row, Rival rival) {
        OptionalDouble ours = figure(row, Contender.TIDELINE);
        OptionalDouble theirs = figure(row, rival);
        return row.statistic() == Statistic.SUM || ours.isEmpty() || theirs.orElse(0) == 0
                ? ""
                : format(ours.getAsDouble() / theirs.getAsDouble(), 2);
    }

    private String judge(Row row, RowTarget target) {
        if (failed.contains(new Cell(row, Contender.TIDELINE))) {
            return "**missed**";
        }
        OptionalDouble ours = figure(row, Contender.TIDELINE);
        Optional<Boolean> met =
                ours.isEmpty() ? Optional.empty() : target.isMet(ours.getAsDouble(), figure(row, target.rival()));
        return met.map(isMet -> isMet ? "met" : "**missed**").orElse("not judged");
    }

    private static String format(double value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
