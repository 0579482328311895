package io.tideline.broker.console;

import io.tideline.broker.health.Condition;

/** A state, told by a sign and a word as well as by a colour. */
record Badge(String tone, String sign, String word) {
    static Badge good(String word) {
        return new Badge("good", "✓", word);
    }

    static Badge warning(String word) {
        return new Badge("warning", "▲", word);
    }

    static Badge bad(String word) {
        return new Badge("bad", "✕", word);
    }

    static Badge plain(String word) {
        return new Badge("plain", "•", word);
    }

    static Badge of(Condition condition) {
        return switch (condition) {
            case HEALTHY -> good("Healthy");
            case UNDER_REPLICATED -> warning("Under-replicated");
            case BELOW_MINIMUM -> bad("Refuses writes");
            case LEADERLESS -> bad("No leader");
        };
    }
}
