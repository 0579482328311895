package io.tideline.protocol.text;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
    private Spelling() {}

    /** The name of which {@code typed} is probably a misspelling, if any is close. Case is ignored. */
    public static Optional<String> nearest(String typed, Collection<String> names) {
        String wanted = typed.toLowerCase(Locale.ROOT);
        ToIntFunction<String> edits = name -> edits(wanted, name.toLowerCase(Locale.ROOT));
        return names.stream()
                .filter(name -> Math.abs(name.length() - wanted.length()) <= mostEdits(name)
                        && edits.applyAsInt(name) <= mostEdits(name))
                .min(Comparator.comparingInt(edits));
    }

    /** How many characters must be added, removed or replaced to make one the other. */
    public static int edits(String from, String to) {
        return LevenshteinDistance.getDefaultInstance().apply(from, to);
    }

    /** A sentence to append to a message, with the space before it, or nothing. */
    public static String suggestion(String typed, Collection<String> names) {
        return nearest(typed, names)
                .map(near -> " Did you mean '" + near + "'?")
                .orElse("");
    }

    private static int mostEdits(String name) {
        return Math.max(2, name.length() / 3);
    }
}
