package io.tideline.history;

/** One way in which a cluster broke a promise. */
public record Anomaly(Kind kind, String description) {
    public enum Kind {
        /** Acknowledged or read, and no longer at its offset. */
        LOST,
        /** Present, though it was never sent to that partition, was refused, or was deleted with its topic. */
        UNEXPECTED,
        /** Present more than once, though its producer is idempotent. */
        DUPLICATED,
        /** Ahead of a value that its idempotent producer sent earlier. */
        REORDERED,
        /** Passed over by a consumer. */
        SKIPPED,
        /** Given to a consumer that had already passed it. */
        REWOUND
    }
}
