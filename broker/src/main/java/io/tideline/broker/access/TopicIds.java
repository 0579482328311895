package io.tideline.broker.access;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Finds the names for the ids by which newer requests give topics. The id of a topic that the caller may not see is unknown. */
public final class TopicIds {
    private final Supplier<ClusterImage> images;

    public TopicIds(Supplier<ClusterImage> images) {
        this.images = images;
    }

    public Optional<String> nameOf(UUID id, Rights rights) {
        return images.get().topic(id).map(Topic::name).filter(rights::sees);
    }
}
