package io.tideline.testkit.logging;

import java.util.Locale;
import java.util.stream.Stream;

/** The values of the system property that turns the nodes' logs on. */
enum Verbosity {
    /** Warnings and errors. */
    WARNINGS,

    /** All that Tideline's own classes say too. */
    NODES,

    /** All that Ratis and the other libraries say too. */
    ALL;

    static final String PROPERTY = "tideline.testkit.log";

    static Verbosity parse(String value) {
        return Stream.of(values())
                .filter(known -> known.name().equals(value.strip().toUpperCase(Locale.ROOT)))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "Cannot use '%s' for the system property %s: write warnings, nodes or all."
                                .formatted(value, PROPERTY)));
    }
}
