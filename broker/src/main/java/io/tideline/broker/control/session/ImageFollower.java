package io.tideline.broker.control.session;

import static java.util.Objects.requireNonNull;

import io.tideline.broker.event.Event;
import io.tideline.broker.event.EventDescriber;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.controller.RegistrationResult;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.Invariant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Builds a node's image from what an {@link ImageFeed} sends. It never goes back, whichever controller is sending. */
final class ImageFollower {
    private final int nodeId;
    private final Consumer<ImageChange> changed;
    private final Consumer<Event> events;
    private @Nullable ClusterImage image;
    private @Nullable ClusterImage arriving;

    ImageFollower(int nodeId, Consumer<ImageChange> changed, Consumer<Event> events) {
        this.events = events;
        this.nodeId = nodeId;
        this.changed = changed;
    }

    Optional<ClusterImage> image() {
        return Optional.ofNullable(image);
    }

    long version() {
        return image == null ? ImagePublisher.NO_VERSION : image.version();
    }

    /** The rest of a whole image that was arriving will not come. */
    void feedEnded() {
        arriving = null;
    }

    void accept(MetadataEntry entry) {
        MetadataFormat.require(entry);
        // A new session starts from the version at its handshake, and the old one may have delivered more since.
        if (entry.getBaseVersion() >= version()) {
            Invariant.check(entry.getBaseVersion() == version(), "the metadata feed skipped an entry");
            ClusterImage before = requireNonNull(image);
            if (entry.getBaseTermId() != before.history().point().termId()) {
                throw new StartupException(
                        RegistrationResult.ofOlderMetadata(nodeId).reason());
            }
            ImageChange change = before.apply(entry).orElseThrow();
            publish(change);
            EventDescriber.eventsOf(before, entry, change).forEach(events);
        }
    }

    void accept(ImagePiece piece, String clusterId) {
        MetadataFormat.require(piece.getFormat(), piece.getRecordsList());
        ClusterImage next = arriving == null ? ClusterImage.blank(clusterId, piece.getVersion()) : arriving;
        for (MetadataRecord record : piece.getRecordsList()) {
            next = next.with(record);
        }
        arriving = piece.getLast() ? null : next;
        if (piece.getLast() && next.version() > version()) {
            publish(ImageChange.wholeOf(next));
        }
    }

    private void publish(ImageChange change) {
        image = change.image();
        changed.accept(change);
    }
}
