package io.tideline.metadata.quorum;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;

/**
 * What a voter learns from the quorum. Calls come on Ratis's threads, some under its locks, so each must only hand its
 * event to another thread, in order.
 */
public interface QuorumListener {
    /** The image was read from disk or sent by the leader, and replaces the one before. */
    void loaded(ClusterImage image);

    /** A committed entry changed the image. This comes before the entry's {@link Quorum#append} completes. */
    void applied(MetadataEntry entry, ImageChange change);

    /** This voter leads, and has applied every entry of earlier terms. */
    void leading(long term);

    void notLeading();

    /** The voter has stopped for good. The cause is a {@link QuorumException} where an operator can repair it. */
    void failed(Throwable cause);
}
