package io.tideline.broker.access;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Resolves the topic ids in newer requests to names. A topic that the caller may not describe is unknown. */
public final class TopicIds {
    private final Supplier<ClusterImage> images;

    public TopicIds(Supplier<ClusterImage> images) {
        this.images = images;
    }

    public Optional<String> nameOf(UUID id, Rights rights) {
        return images.get().topic(id).map(Topic::name).filter(rights::sees);
    }
}
