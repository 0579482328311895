package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataEntry;
import java.util.function.Consumer;

/** The replicated log as the controller sees it: Ratis in a node, a stand-in in tests. Used on the controller's thread. */
public interface MetadataLog {
    /** The image after every committed entry that this voter has applied. */
    ClusterImage image();

    /**
     * Offers an entry. {@code whenKnown} is called later, never from within this call, with true once {@link #image}
     * includes the entry. False means that it did nothing or that its fate is unknown: it may still commit.
     */
    void append(MetadataEntry entry, Consumer<Boolean> whenKnown);
}
