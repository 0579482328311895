package io.tideline.protocol;

/** Checks that stay on in production. A broken invariant is a bug, never bad input, and stops the node. */
public final class Invariant {
    private Invariant() {}

    public static void check(boolean holds, String whatBroke) {
        if (!holds) {
            throw new IllegalStateException("Broken invariant: " + whatBroke);
        }
    }
}
