package io.tideline.cli.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows with named columns: aligned for people, and an array of objects for scripts. */
public final class ReportTable<T> {
    private final List<T> items;
    private final Map<String, Function<T, @Nullable Object>> columns = new LinkedHashMap<>();

    public ReportTable(Collection<T> items) {
        this.items = List.copyOf(items);
    }

    /** The name is in camel case. Null stands for what is not known or does not apply. */
    public ReportTable<T> column(String name, Function<T, @Nullable Object> value) {
        columns.put(name, value);
        return this;
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    List<Map<String, @Nullable Object>> toObjects() {
        return items.stream()
                .map(item -> {
                    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                    columns.forEach((name, value) -> fields.put(name, value.apply(item)));
                    return fields;
                })
                .toList();
    }

    String toText() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(columns.keySet().stream()
                .map(name -> Report.words(name).toUpperCase(Locale.ROOT).replace(' ', '-'))
                .toList());
        toObjects()
                .forEach(fields ->
                        rows.add(fields.values().stream().map(Report::cell).toList()));
        return align(rows);
    }

    static String align(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                                .mapToObj(column -> row.get(column)
                                        + " "
                                                .repeat(widths[column]
                                                        - row.get(column).length()))
                                .collect(Collectors.joining("  "))
                                .stripTrailing()
                        + "\n")
                .collect(Collectors.joining());
    }
}
