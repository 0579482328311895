package io.tideline.log.segment;

/** The start of a batch: its base offset, and the part of its segment that comes before it. */
public record Place(long offset, Segment before) {
    public static Place startOf(long baseOffset) {
        return new Place(baseOffset, Segment.emptyAt(baseOffset));
    }
}
