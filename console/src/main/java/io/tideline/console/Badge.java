package io.tideline.console;

/** A status, shown by a symbol and a word as well as by a colour. */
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
}
