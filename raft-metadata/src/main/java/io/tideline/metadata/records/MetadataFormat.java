package io.tideline.metadata.records;

import io.tideline.protocol.version.ClusterVersion;
import java.util.List;

/** Refuses metadata of a later cluster version than this release supports. Every entry and snapshot names its own. */
public final class MetadataFormat {

    /** Metadata that a later release wrote. It is not damage, so nothing may be done to repair it. */
    public static final class TooNewException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private TooNewException(String what) {
            super("The cluster's metadata has %s: run a newer Tideline on this node.".formatted(what));
        }
    }

    private MetadataFormat() {}

    public static void require(int format) {
        int newest = ClusterVersion.NEWEST.level();
        if (format > newest) {
            throw new TooNewException("format %s, and this release reads only up to %s".formatted(format, newest));
        }
    }

    public static void require(int format, List<MetadataRecord> records) {
        require(format);
        if (records.stream().anyMatch(record -> record.getChangeCase() == MetadataRecord.ChangeCase.CHANGE_NOT_SET)) {
            throw new TooNewException("a kind of record that this release does not know");
        }
    }

    public static MetadataEntry require(MetadataEntry entry) {
        require(entry.getFormat(), entry.getRecordsList());
        return entry;
    }
}
