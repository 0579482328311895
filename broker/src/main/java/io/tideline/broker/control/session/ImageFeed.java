package io.tideline.broker.control.session;

import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Iterator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends one node the metadata that it lacks: by entries while they are kept, else by the whole image in pieces. It
 * makes each message only when asked, so a slow node costs the controller no memory.
 */
final class ImageFeed {
    private static final int PIECE_BYTES = 256 << 10;

    private final RecentEntries recent;

    /** What the node will hold once it has read all that was sent, and the rest of the whole image if one is under way. */
    private long version;

    private @Nullable Iterator<MetadataRecord> unsent;
    private ClusterVersion formatOfUnsent = ClusterVersion.OLDEST;

    ImageFeed(RecentEntries recent, long nodesVersion) {
        this.recent = recent;
        this.version = nodesVersion;
    }

    /** The next message, or nothing if the node is up to date. */
    Optional<ControllerMessage> next() {
        if (unsent != null) {
            return Optional.of(nextPiece(unsent));
        }
        if (version >= recent.image().version()) {
            return Optional.empty();
        }
        Optional<MetadataEntry> entry = recent.after(version);
        if (entry.isPresent()) {
            version++;
            return Optional.of(
                    ControllerMessage.newBuilder().setEntry(entry.get()).build());
        }
        version = recent.image().version();
        formatOfUnsent = recent.image().clusterVersion();
        return Optional.of(nextPiece(recent.image().records()));
    }

    private ControllerMessage nextPiece(Iterator<MetadataRecord> records) {
        ImagePiece.Builder piece =
                ImagePiece.newBuilder().setFormat(formatOfUnsent.level()).setVersion(version);
        for (int bytes = 0; bytes < PIECE_BYTES && records.hasNext(); ) {
            MetadataRecord record = records.next();
            piece.addRecords(record);
            bytes += record.getSerializedSize();
        }
        unsent = records.hasNext() ? records : null;
        return ControllerMessage.newBuilder()
                .setImage(piece.setLast(unsent == null))
                .build();
    }
}
