package io.tideline.metadata.controller;

import io.tideline.metadata.topic.NewTopic;
import io.tideline.metadata.topic.TopicDefaults;
import java.util.List;
import java.util.UUID;

/**
 * A call to create topics.
 *
 * @param id stays the same when the call is sent again
 */
public record CreateRequest(UUID id, List<NewTopic> topics, TopicDefaults defaults, boolean validateOnly) {}
