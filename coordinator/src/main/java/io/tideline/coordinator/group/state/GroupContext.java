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

/** The collaborators of one group. All but {@code memory} are shared with the other groups of its coordinator. */
public record GroupContext(
        GroupConfig config,
        CoordinatorContext host,
        CoordinatorLog log,
        Timers timers,
        GroupMemory memory,
        TopicMatcher matcher,
        Counter rebalances) {

    /** Leaves out topics that do not exist. */
    public List<UUID> idsOf(Collection<String> topics) {
        return topics.stream()
                .flatMap(name -> host.image().topic(name).stream())
                .map(Topic::id)
                .toList();
    }
}
