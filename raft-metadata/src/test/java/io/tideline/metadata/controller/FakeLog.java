package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Stands in for Ratis. Entries wait until the test commits or loses them. */
final class FakeLog implements MetadataLog {
    private final Deque<Offer> offers = new ArrayDeque<>();
    private final List<MetadataEntry> committed = new ArrayList<>();
    private ClusterImage image = ClusterImage.empty(Cluster.ID);

    record Offer(MetadataEntry entry, Consumer<Boolean> whenKnown) {}

    @Override
    public ClusterImage image() {
        return image;
    }

    @Override
    public void append(MetadataEntry entry, Consumer<Boolean> whenKnown) {
        offers.add(new Offer(entry, whenKnown));
    }

    List<MetadataEntry> committed() {
        return committed;
    }

    boolean isIdle() {
        return offers.isEmpty();
    }

    /** Takes the oldest entry out of line, for the test to commit late or never. */
    Offer intercept() {
        return offers.remove();
    }

    void commit(Offer offer) {
        offer.whenKnown().accept(apply(offer.entry()));
    }

    void commitAll() {
        while (!isIdle()) {
            commit(intercept());
        }
    }

    /** Commits an entry without its author hearing of it. */
    boolean apply(MetadataEntry entry) {
        Optional<ImageChange> change = image.apply(entry);
        change.ifPresent(applied -> {
            image = applied.image();
            committed.add(entry);
        });
        return change.isPresent();
    }
}
