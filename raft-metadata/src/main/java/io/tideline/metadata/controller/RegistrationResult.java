package io.tideline.metadata.controller;

/**
 * The answer to a {@link Registration}. A node that is let in sees so in the image.
 *
 * @param reason a sentence for the operator of a node that is not admitted
 */
public record RegistrationResult(Verdict verdict, String reason) {
    public static final RegistrationResult ADMITTED = new RegistrationResult(Verdict.ADMITTED, "");

    public enum Verdict {
        ADMITTED,
        REFUSED,
        /** The node is live on another data folder. That process may be dead and about to be fenced, so ask again. */
        CONTESTED,
        /** The folder is an old copy, with old votes in it. The node must leave the quorum, and then ask again. */
        UNSEAT,
        /** The node has been decommissioned, and this is the folder that it ran on. */
        RETIRED,
        /** The node is new, and the cluster cannot take it until the operator has acted. It asks again. */
        DEFERRED
    }

    /** For a node that has seen metadata which the voters lack. */
    public static RegistrationResult ofOlderMetadata(int nodeId) {
        return new RegistrationResult(
                Verdict.REFUSED,
                "Node %s's data folder is newer than the cluster's metadata: start the voters on their latest data folders."
                        .formatted(nodeId));
    }
}
