package io.tideline.metadata.quorum;

import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * Tells a quorum that was rebuilt from one survivor from the one that it replaced, whose voters may come back. Nodes of
 * different lineages refuse each other's connections, except that those of an earlier one go over to the later.
 *
 * @param bits the number of recoveries, above a random half that tells apart two which were made from the same past
 */
public record QuorumLineage(long bits) {
    public static final QuorumLineage FOUNDED = new QuorumLineage(0);

    public int recoveries() {
        return (int) (bits >>> Integer.SIZE);
    }

    public boolean supersedes(QuorumLineage other) {
        return recoveries() > other.recoveries();
    }

    public QuorumLineage next(RandomGenerator random) {
        return new QuorumLineage((recoveries() + 1L) << Integer.SIZE | Integer.toUnsignedLong(random.nextInt()));
    }

    /** Ratis takes a request from anyone in its group, member or not, so each lineage has its own. */
    UUID groupOf(UUID clusterId) {
        return new UUID(clusterId.getMostSignificantBits(), clusterId.getLeastSignificantBits() ^ bits);
    }
}
