package io.tideline.log.replication;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Logs the first few lines of a second, and then how many more there were. Owned by the event loop. */
final class Digest {
    private static final int LINES_PER_SPELL = 5;
    private static final long SPELL_MILLIS = 1_000;

    private final BiConsumer<Runnable, Long> schedule;
    private final Consumer<String> log;
    private final String summary;
    private int lines;

    /** {@code summary} has a {@code %d} for the lines that were left out. */
    Digest(BiConsumer<Runnable, Long> schedule, Consumer<String> log, String summary) {
        this.schedule = schedule;
        this.log = log;
        this.summary = summary;
    }

    void add(String line) {
        if (lines++ == 0) {
            schedule.accept(this::endSpell, SPELL_MILLIS);
        }
        if (lines <= LINES_PER_SPELL) {
            log.accept(line);
        }
    }

    private void endSpell() {
        if (lines > LINES_PER_SPELL) {
            log.accept(summary.formatted(lines - LINES_PER_SPELL));
        }
        lines = 0;
    }
}
