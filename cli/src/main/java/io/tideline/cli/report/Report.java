package io.tideline.cli.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a command has found: some facts and some tables, or one table alone. */
public final class Report {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int EXCERPT_LENGTH = 30;

    private final Map<String, @Nullable Object> parts = new LinkedHashMap<>();
    private @Nullable ReportTable<?> alone;

    /** A report of one table. In JSON it is an array, where any other report is an object. */
    public static Report of(ReportTable<?> table) {
        Report report = new Report();
        report.alone = table;
        return report;
    }

    /**
     * Escapes control characters. Names come from anyone who can reach the cluster, and must not drive a terminal or
     * forge a line.
     */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    /** The start of a user's text, short enough to quote in a sentence. */
    public static String excerpt(String text) {
        return text.codePointCount(0, text.length()) <= EXCERPT_LENGTH
                ? text
                : text.substring(0, text.offsetByCodePoints(0, EXCERPT_LENGTH)) + "...";
    }

    /** The name is in camel case. The value may be a {@link ReportTable}, a collection, a map or null. */
    public Report with(String name, @Nullable Object value) {
        parts.put(name, value);
        return this;
    }

    public byte[] toJson() {
        if (alone != null) {
            return Json.line(alone.toObjects());
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        parts.forEach((name, value) ->
                fields.put(name, value instanceof ReportTable<?> table ? table.toObjects() : value));
        return Json.line(fields);
    }

    public String toText() {
        if (alone != null) {
            return alone.toText();
        }
        List<List<String>> facts = new ArrayList<>();
        StringBuilder tables = new StringBuilder();
        parts.forEach((name, value) -> {
            if (value instanceof ReportTable<?> table) {
                tables.append(table.isEmpty() ? "" : "\n" + table.toText());
            } else {
                facts.add(List.of(
                        Character.toUpperCase(name.charAt(0)) + words(name).substring(1) + ":", cell(value)));
            }
        });
        return ReportTable.align(facts) + tables;
    }

    static String words(String camelCase) {
        return camelCase.replaceAll("([A-Z])", " $1").toLowerCase(Locale.ROOT);
    }

    static String cell(@Nullable Object value) {
        String text;
        if (value instanceof Map<?, ?> fields) {
            text = fields.entrySet().stream()
                    .map(field -> field.getKey() + "=" + field.getValue())
                    .collect(Collectors.joining(" "));
        } else if (value instanceof Collection<?> items) {
            text = items.stream().map(String::valueOf).collect(Collectors.joining(","));
        } else if (value instanceof Boolean yes) {
            text = yes ? "yes" : "no";
        } else {
            text = Objects.toString(value, "");
        }
        return text.isEmpty() ? "-" : printable(text);
    }
}
