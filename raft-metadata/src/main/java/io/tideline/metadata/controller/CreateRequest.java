package io.tideline.metadata.controller;

import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicSpec;
import java.util.List;
import java.util.UUID;

/**
 * A call to create topics.
 *
 * @param id stays the same when the call is sent again
 * @param internal whether a node asks for its own sake, and so may use a name that clients may not
 */
public record CreateRequest(
        UUID id, List<TopicSpec> topics, TopicDefaults defaults, boolean validateOnly, boolean internal) {
    /** A client's call. */
    public CreateRequest(UUID id, List<TopicSpec> topics, TopicDefaults defaults, boolean validateOnly) {
        this(id, topics, defaults, validateOnly, false);
    }
}
