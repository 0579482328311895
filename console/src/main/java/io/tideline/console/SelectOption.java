package io.tideline.console;

import java.util.List;
import java.util.stream.IntStream;

/** One option of a select. */
record SelectOption(String value, String label, boolean selected) {

    /** {@code options} are values and labels in turn. */
    static List<SelectOption> among(String selected, String... options) {
        return IntStream.range(0, options.length / 2)
                .mapToObj(i -> new SelectOption(options[2 * i], options[2 * i + 1], options[2 * i].equals(selected)))
                .toList();
    }
}
