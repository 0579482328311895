package io.tideline.protocol.version;

import io.tideline.protocol.Invariant;
import io.tideline.protocol.wire.Api;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The formats that all the nodes of a cluster can read. Whatever a node writes for another, it writes at the version that
 * the metadata has finalized, and it reads every version that its release supports. CONTRIBUTING.md says how to change a
 * format.
 */
public enum ClusterVersion {
    V1(1, "0.1.0"),
    V2(2, "0.2.0");

    /** The version of the previous release, which is the oldest that this release runs beside. */
    public static final ClusterVersion OLDEST = V1;

    public static final ClusterVersion NEWEST = V2;

    private final int level;
    private final String firstRelease;

    ClusterVersion(int level, String firstRelease) {
        this.level = level;
        this.firstRelease = firstRelease;
    }

    /** Empty for the level of a later release. */
    public static Optional<ClusterVersion> ofLevel(int level) {
        return Stream.of(values()).filter(version -> version.level() == level).findAny();
    }

    /** The number that is stored, sent and shown. */
    public int level() {
        return level;
    }

    public String firstRelease() {
        return firstRelease;
    }

    public boolean isAtLeast(ClusterVersion other) {
        return compareTo(other) >= 0;
    }

    public boolean has(Feature feature) {
        return isAtLeast(feature.since());
    }

    /** The version at which one node calls an API of another. Empty if not every node of such a cluster serves it. */
    public OptionalInt versionOf(Api<?, ?> api) {
        return switch (this) {
            case V1 -> Version1Apis.versionOf(api);
            case V2 -> OptionalInt.of(api.maxCalledVersion());
        };
    }

    /** Stops this node before it writes something that another node could not read. */
    public void checkWritable(Object what, ClusterVersion since) {
        if (!isAtLeast(since)) {
            Invariant.check(
                    false,
                    "%s needs cluster version %d, and the cluster is at %d".formatted(what, since.level(), level()));
        }
    }
}
