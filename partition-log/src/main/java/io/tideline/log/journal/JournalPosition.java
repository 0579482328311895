package io.tideline.log.journal;

/**
 * A position between two frames, with the values that identify the next frame as valid.
 *
 * @param generation drawn at random at every start, so that no frame from before it can pass for a new one
 * @param offset bytes written in this generation; it goes on growing as the file is recycled
 * @param checksum that of the frame before, from which the next one's is chained
 */
public record JournalPosition(long generation, long offset, int checksum) {
    public static JournalPosition startOf(long generation) {
        return new JournalPosition(generation, 0, 0);
    }
}
