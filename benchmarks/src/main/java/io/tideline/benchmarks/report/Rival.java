package io.tideline.benchmarks.report;

import java.util.List;

/** What a ratio is to: whichever of its set-ups did better on that row. */
public enum Rival {
    KAFKA(List.of(Contender.KAFKA, Contender.KAFKA_TUNED)),
    KAFKA_FSYNC(List.of(Contender.KAFKA_FSYNC));

    @SuppressWarnings("ImmutableEnumChecker") // From List.of.
    private final List<Contender> setUps;

    Rival(List<Contender> setUps) {
        this.setUps = setUps;
    }

    List<Contender> setUpsAmong(List<Contender> contenders) {
        return setUps.stream().filter(contenders::contains).toList();
    }
}
