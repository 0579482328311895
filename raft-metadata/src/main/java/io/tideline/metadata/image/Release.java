package io.tideline.metadata.image;

import io.tideline.metadata.records.StoredRelease;
import io.tideline.protocol.version.ClusterVersion;

/** A release of Tideline, and the range of cluster versions that it supports, which may reach past this one's. */
public record Release(String name, int oldestVersion, int newestVersion) {
    /** The release of a node whose handshake names none. */
    public static final Release UNNAMED = new Release("0.1.0", 1, 1);

    /** The code that is running, under the name that it was built with. */
    public static Release named(String name) {
        return new Release(name, ClusterVersion.OLDEST.level(), ClusterVersion.NEWEST.level());
    }

    public boolean supports(ClusterVersion version) {
        return oldestVersion <= version.level() && version.level() <= newestVersion;
    }

    public StoredRelease encode() {
        return StoredRelease.newBuilder()
                .setName(name)
                .setOldestVersion(oldestVersion)
                .setNewestVersion(newestVersion)
                .build();
    }

    public static Release decode(StoredRelease release) {
        return new Release(release.getName(), release.getOldestVersion(), release.getNewestVersion());
    }
}
