package io.tideline.metadata.records;

import java.util.List;

/** The version that every entry and snapshot of the metadata carries. */
public final class MetadataFormat {
    /** A release that adds a kind of record, or a field that an older one must not ignore, raises it. */
    public static final int CURRENT = 1;

    /** Metadata that a later release wrote. It is not damage, so nothing may be done to mend it. */
    public static final class TooNewException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private TooNewException(String what) {
            super("The cluster's metadata has %s: run a newer Tideline on this node.".formatted(what));
        }
    }

    private MetadataFormat() {}

    public static void require(int format) {
        if (format > CURRENT) {
            throw new TooNewException("format %s, and this release reads only up to %s".formatted(format, CURRENT));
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
