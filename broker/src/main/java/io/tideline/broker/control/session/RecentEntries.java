package io.tideline.broker.control.session;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.protocol.Invariant;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A voter's image and the last entries that led to it, which a node that is a little behind is sent in place of the
 * whole image.
 */
public final class RecentEntries {
    static final int MAX_ENTRIES = 1024;
    private static final long MAX_BYTES = 4 << 20;

    /** Serialized, since a parsed entry takes seven times the heap. */
    private final NavigableMap<Long, ByteString> byBaseVersion = new TreeMap<>();

    /** The one that nearly every node asks for. */
    private @Nullable MetadataEntry newest;

    private long bytes;
    private ClusterImage image;

    public RecentEntries(ClusterImage image) {
        this.image = image;
    }

    public ClusterImage image() {
        return image;
    }

    /** The entry that leads on from a version, if it is still kept. */
    Optional<MetadataEntry> after(long version) {
        if (newest != null && newest.getBaseVersion() == version) {
            return Optional.of(newest);
        }
        return Optional.ofNullable(byBaseVersion.get(version)).map(RecentEntries::parse);
    }

    public void add(MetadataEntry entry, ClusterImage result) {
        Invariant.check(
                entry.getBaseVersion() == image.version() && result.version() == image.version() + 1,
                "a committed entry does not follow the one before");
        image = result;
        newest = entry;
        byBaseVersion.put(entry.getBaseVersion(), entry.toByteString());
        bytes += entry.getSerializedSize();
        while (byBaseVersion.size() > MAX_ENTRIES || bytes > MAX_BYTES) {
            bytes -= byBaseVersion.pollFirstEntry().getValue().size();
        }
    }

    public void reset(ClusterImage loaded) {
        image = loaded;
        newest = null;
        byBaseVersion.clear();
        bytes = 0;
    }

    private static MetadataEntry parse(ByteString bytes) {
        try {
            return MetadataEntry.parseFrom(bytes);
        } catch (InvalidProtocolBufferException impossible) {
            throw new IllegalStateException("An entry that was serialized here cannot be read", impossible);
        }
    }
}
