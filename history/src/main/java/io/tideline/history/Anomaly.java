package io.tideline.history;

/** One way in which a cluster broke a promise. */
public record Anomaly(Kind kind, String description) {
    public enum Kind {
        /** Acknowledged or read, and no longer at its offset, though neither trimming nor compaction could take it. */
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
        REWOUND,
        /** Present, though a trim or a tombstone had removed it for good. */
        REVIVED,
        /** A group's acknowledged commit, which a later fetch did not reflect. */
        COMMIT_LOST,
        /** Fetched as a group's offset, though it was never committed or was refused. */
        COMMIT_UNEXPECTED,
        /** Acknowledged for a generation that had ended before it was sent. */
        COMMIT_STALE,
        /** A partition with two owners in one generation of a group. */
        SHARED
    }
}
