package io.tideline.broker.config;

import io.tideline.broker.StartupException;

/**
 * A key and its text, before either is understood.
 *
 * @param origin where it came from, such as "node.properties, line 3"
 */
record Assignment(String key, String text, String origin) {

    /** The refusal of this assignment, for a reason that ends with what to do about it. */
    StartupException refuse(String reasonAndFix) {
        return new StartupException("Cannot use '%s=%s' (%s): %s.".formatted(key, text, origin, reasonAndFix));
    }
}
