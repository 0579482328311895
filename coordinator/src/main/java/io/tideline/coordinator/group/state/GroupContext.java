package io.tideline.coordinator.group.state;

import io.micrometer.core.instrument.Counter;
import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.metadata.image.Topic;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** What one group works with. All but its memory is shared with the other groups of its coordinator. */
public record GroupContext(
        GroupConfig config,
        CoordinatorContext host,
        CoordinatorLog log,
        Timers timers,
        GroupMemory memory,
        TopicMatcher matcher,
        Counter rebalances) {

    /** Of those topics that exist. */
    public List<UUID> idsOf(Collection<String> topics) {
        return topics.stream()
                .flatMap(name -> host.image().topic(name).stream())
                .map(Topic::id)
                .toList();
    }
}
