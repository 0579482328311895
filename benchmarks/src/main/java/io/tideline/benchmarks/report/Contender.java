package io.tideline.benchmarks.report;

/** A system under measurement, and so a column of the table. */
public enum Contender {
    TIDELINE("Tideline"),
    KAFKA("Kafka"),
    KAFKA_TUNED("Tuned Kafka"),
    KAFKA_FSYNC("Kafka with fsync");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }
}
