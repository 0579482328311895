package io.tideline.broker.control;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataEntry;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A voter's image and the last entries that led to it, from which a node that is a little behind can be fed. */
final class RecentEntries {
    static final int MAX_ENTRIES = 1024;
    private static final long MAX_BYTES = 4 << 20;

    private final NavigableMap<Long, MetadataEntry> byBaseVersion = new TreeMap<>();
    private long bytes;
    private ClusterImage image;

    RecentEntries(ClusterImage image) {
        this.image = image;
    }

    ClusterImage image() {
        return image;
    }

    /** The entry that leads on from a version, if it is still kept. */
    Optional<MetadataEntry> after(long version) {
        return Optional.ofNullable(byBaseVersion.get(version));
    }

    void add(MetadataEntry entry, ClusterImage result) {
        image = result;
        byBaseVersion.put(entry.getBaseVersion(), entry);
        bytes += entry.getSerializedSize();
        while (byBaseVersion.size() > MAX_ENTRIES || bytes > MAX_BYTES) {
            bytes -= byBaseVersion.pollFirstEntry().getValue().getSerializedSize();
        }
    }

    void reset(ClusterImage loaded) {
        image = loaded;
        byBaseVersion.clear();
        bytes = 0;
    }
}
