package io.tideline.coordinator.transaction;

import io.tideline.protocol.wire.MalformedException;
import java.util.stream.Stream;

/** The state of a transactional id's latest transaction. */
public enum TransactionPhase {
    NONE(0, "Empty"),
    OPEN(1, "Ongoing"),
    COMMITTING(2, "PrepareCommit"),
    ABORTING(3, "PrepareAbort"),
    COMMITTED(4, "CompleteCommit"),
    ABORTED(5, "CompleteAbort");

    private final byte code;
    private final String label;

    TransactionPhase(int code, String label) {
        this.code = (byte) code;
        this.label = label;
    }

    static TransactionPhase of(byte code) {
        return Stream.of(values())
                .filter(phase -> phase.code == code)
                .findAny()
                .orElseThrow(() -> new MalformedException("a transaction is in phase " + code));
    }

    /** The code in the transaction topic. */
    byte code() {
        return code;
    }

    /** The state's name in Kafka's protocol and tools. */
    public String label() {
        return label;
    }

    /** Whether the outcome is decided, and the markers are being written. */
    boolean isEnding() {
        return this == COMMITTING || this == ABORTING;
    }

    boolean isOver() {
        return this != OPEN && !isEnding();
    }

    /** The legal transitions. An abort with no open transaction goes straight to {@link #ABORTED}. */
    boolean mayPrecede(TransactionPhase next) {
        return switch (this) {
            case NONE, COMMITTED, ABORTED -> next == NONE || next == OPEN || next == ABORTED;
            case OPEN -> next == OPEN || next.isEnding();
            case COMMITTING -> next == COMMITTED;
            case ABORTING -> next == ABORTED;
        };
    }

    boolean isDecided(boolean asCommit) {
        return asCommit ? this == COMMITTING || this == COMMITTED : this == ABORTING || this == ABORTED;
    }
}
