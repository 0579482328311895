package io.tideline.coordinator.transaction;

import io.tideline.protocol.wire.MalformedException;
import java.util.stream.Stream;

/** Where a transactional id's latest transaction stands.  */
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

    /** As it is stored. */
    byte code() {
        return code;
    }

    /** What Kafka's tools call it. */
    public String label() {
        return label;
    }

    /** Whether it is decided, and its markers are being written. */
    boolean isEnding() {
        return this == COMMITTING || this == ABORTING;
    }

    boolean isOver() {
        return this != OPEN && !isEnding();
    }

    boolean isDecided(boolean asCommit) {
        return asCommit ? this == COMMITTING || this == COMMITTED : this == ABORTING || this == ABORTED;
    }
}
