package io.tideline.broker.group;

import io.micrometer.core.instrument.Counter;
import io.tideline.broker.coordinator.CoordinatorLog;
import io.tideline.broker.coordinator.GroupHost;
import io.tideline.broker.group.assignment.TopicMatcher;
import io.tideline.metadata.image.Topic;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** What one group works with. All but its memory is shared with the other groups of its coordinator. */
record GroupContext(
        GroupConfig config,
        GroupHost host,
        CoordinatorLog log,
        Timers timers,
        Memory memory,
        TopicMatcher matcher,
        Counter rebalances) {

    /** Of those topics that exist. */
    List<UUID> idsOf(Collection<String> topics) {
        return topics.stream()
                .flatMap(name -> host.image().topic(name).stream())
                .map(Topic::id)
                .toList();
    }
}
