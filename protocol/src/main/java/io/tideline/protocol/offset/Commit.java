package io.tideline.protocol.offset;

import org.jspecify.annotations.Nullable;

/** A group's offset in a partition, and its metadata, which may be empty. */
public record Commit(long offset, String metadata) {

    /**
     * What to store when an operator sets this over the present commit, if there is one. Metadata describes its offset,
     * so it is kept if the offset is unchanged and no other metadata is given.
     */
    public Commit replacing(@Nullable Commit present) {
        return present != null && metadata.isEmpty() && present.offset == offset ? present : this;
    }
}
