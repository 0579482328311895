package io.tideline.broker.control.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.records.TermRecord;
import io.tideline.protocol.version.ClusterVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ImageFeedTest {
    private final RecentEntries recent = new RecentEntries(ClusterImage.empty("ours"));
    private final List<ImageChange> changes = new ArrayList<>();
    private final ImageFollower follower = new ImageFollower(1, changes::add, event -> {});

    @Test
    void nodeRefusesAFeedOfALaterFormat() {
        ImageFollower node = new ImageFollower(1, change -> fail("It was applied."), event -> {});
        int later = ClusterVersion.NEWEST.level() + 1;

        assertThatThrownBy(() -> node.accept(
                        ImagePiece.newBuilder().setFormat(later).setLast(true).build(), "ours"))
                .isInstanceOf(MetadataFormat.TooNewException.class);
        assertThatThrownBy(() ->
                        node.accept(MetadataEntry.newBuilder().setFormat(later).build()))
                .isInstanceOf(MetadataFormat.TooNewException.class);
    }

    @Test
    void nodeALittleBehindGetsEntriesAndOneFarBehindTheWholeImage() {
        commit(1);
        drain(newFeed());
        commit(2);
        drain(newFeed());
        commit(RecentEntries.MAX_ENTRIES + 1);
        drain(newFeed());

        assertThat(changes).extracting(ImageChange::whole).containsExactly(true, false, false, true);
        assertThat(List.copyOf(follower.image().orElseThrow().nodes()))
                .isEqualTo(List.copyOf(recent.image().nodes()));
    }

    @Test
    void feedThatStartsFromAnOlderVersionNeverTakesTheNodeBack() {
        commit(3);
        drain(newFeed());

        drain(new ImageFeed(recent, 1));
        drain(new ImageFeed(new RecentEntries(ClusterImage.empty("ours")), -1));

        assertThat(changes).extracting(change -> change.image().version()).containsExactly(3L);
    }

    @Test
    void runningNodeTakesNoEntryThatFollowsAnotherHistory() {
        ImageFollower node = new ImageFollower(2, change -> {}, event -> {});
        node.accept(
                ImagePiece.newBuilder()
                        .setFormat(ClusterVersion.NEWEST.level())
                        .setVersion(9)
                        .addRecords(MetadataRecord.newBuilder()
                                .setTerm(TermRecord.newBuilder()
                                        .setFirstVersion(5)
                                        .setId(77)))
                        .setLast(true)
                        .build(),
                "ours");
        MetadataEntry.Builder next = MetadataEntry.newBuilder()
                .setFormat(ClusterVersion.NEWEST.level())
                .setBaseVersion(9)
                .setTermId(88);

        node.accept(next.setBaseTermId(77).build());
        assertThatThrownBy(() -> node.accept(next.setBaseTermId(88).build()))
                .hasMessageContaining("newer than the cluster's metadata");
    }

    private ImageFeed newFeed() {
        return new ImageFeed(recent, follower.version());
    }

    private void commit(int entries) {
        for (int i = 0; i < entries; i++) {
            long version = recent.image().version();
            MetadataEntry entry = MetadataEntry.newBuilder()
                    .setBaseVersion(version)
                    .addRecords(MetadataRecord.newBuilder()
                            .setNode(NodeRecord.newBuilder()
                                    .setNodeId((int) version)
                                    .setEpoch(version + 1)))
                    .build();
            recent.add(entry, recent.image().apply(entry).orElseThrow().image());
        }
    }

    private void drain(ImageFeed feed) {
        for (Optional<ControllerMessage> next = feed.next(); next.isPresent(); next = feed.next()) {
            if (next.get().hasEntry()) {
                follower.accept(next.get().getEntry());
            } else {
                follower.accept(next.get().getImage(), "ours");
            }
        }
    }
}
