package io.tideline.coordinator.group.assignment;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Optional;

/**
 * Which regular expressions a member may subscribe with. RE2 matches in time proportional to the size of the compiled
 * expression, but puts no bound on that: it writes counted repeats out, and nested ones multiply.
 */
public final class RegexLimits {
    static final int MAX_SIZE = 2_000;

    /** A Unicode class is a table of hundreds of ranges. */
    private static final int UNICODE_CLASS_SIZE = 100;

    private RegexLimits() {}

    /** What is wrong with the expression, if anything, as the end of a sentence about it. */
    public static Optional<String> objection(String regex) {
        // RE2/J folds case one code point at a time, and for some of them never finishes.
        if (regex.contains("\\x{") || regex.chars().anyMatch(character -> character > 0x7f)) {
            return Optional.of("has a character outside ASCII or a \\x{...} escape, which no topic's name needs");
        }
        if (sizeOf(regex) > MAX_SIZE) {
            return Optional.of("is too large: with its repeats written out it may exceed " + MAX_SIZE + " characters");
        }
        try {
            Pattern.compile(regex);
            return Optional.empty();
        } catch (PatternSyntaxException invalid) {
            return Optional.of("is not valid in RE2's syntax: " + invalid.getDescription());
        }
    }

    /**
     * An upper bound on the expression's length with its repeats expanded; counting stops above the limit. A repeat
     * that may apply to a group is taken to apply to everything before it, so no trick with brackets can hide one.
     */
    static int sizeOf(String regex) {
        int size = 0;
        for (int at = 0; at < regex.length() && size <= MAX_SIZE; at++) {
            size += regex.startsWith("\\p", at) || regex.startsWith("\\P", at) ? UNICODE_CLASS_SIZE : 1;
            if (at > 0 && regex.charAt(at) == '{') {
                int count = largestCount(regex, at + 1);
                boolean mayFollowGroup = ")}*+?".indexOf(regex.charAt(at - 1)) >= 0 || regex.startsWith("\\E", at - 2);
                size = mayFollowGroup ? size * count : size + count;
            }
        }
        return size;
    }

    private static int largestCount(String regex, int from) {
        int largest = 1;
        int number = 0;
        for (int at = from; at < regex.length() && at - from <= MAX_SIZE && largest <= MAX_SIZE; at++) {
            char next = regex.charAt(at);
            if (next != ',' && (next < '0' || next > '9')) {
                break;
            }
            number = next == ',' ? 0 : 10 * number + (next - '0');
            largest = Math.max(largest, number);
        }
        return largest;
    }
}
