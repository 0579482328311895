package io.tideline.metadata.controller;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * A data folder's record of the processes that have used it, and of how the last one shut down. A node keeps it on disk
 * and shows it when it registers, and from it the controller learns whether the node still has all that it had.
 *
 * @param incarnations the last process that is known to have registered from this folder, and those started since. A
 *     node epoch would not do: a process can die between its registration and the note of it, and would then look like
 *     a restored backup.
 * @param lastImageVersion no replica here was created by a later version of the metadata
 */
public record FolderHistory(List<UUID> incarnations, Condition condition, long lastImageVersion) {
    public static final FolderHistory NEW = new FolderHistory(List.of(), Condition.NEVER_USED, 0);

    private static final int MAX_INCARNATIONS = 256;

    /** How the logs were left by the last process that used them. */
    public enum Condition {
        NEVER_USED,
        CLEAN,
        UNCLEAN,
        /** Recovery has found that durable changes are gone. */
        LOST
    }

    public FolderHistory {
        incarnations = List.copyOf(incarnations);
    }

    /** Must be durable before the process registers. */
    public FolderHistory started(UUID incarnation) {
        List<UUID> next = new ArrayList<>(incarnations);
        if (next.size() == MAX_INCARNATIONS) {
            next.remove(MAX_INCARNATIONS / 2);
        }
        next.add(incarnation);
        return new FolderHistory(next, condition, lastImageVersion);
    }

    public FolderHistory lost() {
        return new FolderHistory(incarnations, Condition.LOST, lastImageVersion);
    }

    /** Must be durable before the process acts on its registration, and before it creates a replica. */
    public FolderHistory inUse(UUID incarnation, long imageVersion) {
        return new FolderHistory(List.of(incarnation), Condition.UNCLEAN, imageVersion);
    }

    /**
     * After a last checkpoint. A process that never got to register passes the condition that it found on to the next.
     */
    public FolderHistory stoppedCleanly() {
        boolean used = incarnations.size() == 1 && condition == Condition.UNCLEAN;
        return used ? new FolderHistory(incarnations, Condition.CLEAN, lastImageVersion) : this;
    }

    /** Whether this can be the folder, as it now is, of the last process that the controller registered. */
    boolean mayBeThatOf(UUID registered) {
        return registered.equals(RecoveredImage.UNKNOWN_PROCESS)
                ? condition != Condition.NEVER_USED
                : incarnations.contains(registered);
    }

    /** What has become of the logs of the last process that the controller registered. */
    Condition since(UUID registered) {
        if (condition == Condition.LOST || !mayBeThatOf(registered)) {
            return Condition.LOST;
        }
        // A process that never noted its registration has written nothing, unless this is a copy made before it did.
        return condition == Condition.CLEAN && incarnations.get(0).equals(registered)
                ? Condition.CLEAN
                : Condition.UNCLEAN;
    }

    /** Raises the last image version, for a node that has seen a later image than it has written down. */
    public FolderHistory having(long imageVersion) {
        return new FolderHistory(incarnations, condition, Math.max(lastImageVersion, imageVersion));
    }
}
