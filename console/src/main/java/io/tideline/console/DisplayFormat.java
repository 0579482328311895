package io.tideline.console;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Formats values for a page. The templates escape the results. */
final class DisplayFormat {
    static final String UNKNOWN = "–";

    private static final int BRIEF_CHARS = 80;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** Control characters, and those that change the direction of the surrounding text. */
    private static final Pattern INVISIBLE =
            Pattern.compile("[\\p{Cc}\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069&&[^\\n\\t]]");

    private DisplayFormat() {}

    static String text(String users) {
        return INVISIBLE
                .matcher(users)
                .replaceAll(found -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) found.group().charAt(0))));
    }

    static String brief(String users) {
        return text(users.length() > BRIEF_CHARS ? users.substring(0, BRIEF_CHARS) + "…" : users);
    }

    /** The first few items, and then how many more there are. */
    static <T> List<String> firstOf(Collection<T> things, int most, String noun, Function<T, String> text) {
        return Stream.concat(
                        things.stream().limit(most).map(text),
                        things.size() > most
                                ? Stream.of("and " + count(things.size() - most, "more " + noun))
                                : Stream.empty())
                .toList();
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    static String bytes(long value) {
        if (value < 1_000) {
            return value + " B";
        }
        int power = (int) (Math.log10((double) value) / 3);
        return String.format(Locale.ROOT, "%.1f %sB", value / Math.pow(1_000, power), "kMGTPE".charAt(power - 1));
    }

    static String time(Instant instant) {
        return TIME.format(instant);
    }

    static String age(double seconds) {
        if (Double.isNaN(seconds)) {
            return UNKNOWN;
        } else if (seconds < 120) {
            return Math.round(seconds) + " s";
        } else if (seconds < 2 * 3_600) {
            return Math.round(seconds / 60) + " min";
        }
        return seconds < 2 * 86_400 ? Math.round(seconds / 3_600) + " h" : Math.round(seconds / 86_400) + " days";
    }

    /** As in "0–3, 7". */
    static String ranges(List<Integer> indexes) {
        List<Integer> sorted = indexes.stream().sorted().toList();
        StringJoiner text = new StringJoiner(", ");
        int first = 0;
        for (int i = 0; i < sorted.size(); i++) {
            if (i + 1 == sorted.size() || sorted.get(i + 1) != sorted.get(i) + 1) {
                text.add(i == first ? sorted.get(i).toString() : sorted.get(first) + "–" + sorted.get(i));
                first = i + 1;
            }
        }
        return text.toString();
    }
}
