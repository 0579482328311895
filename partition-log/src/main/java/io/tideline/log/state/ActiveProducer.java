package io.tideline.log.state;

/** What a log knows of one producer. */
public record ActiveProducer(long id, int epoch, int lastSequence, long lastTimestamp) {}
