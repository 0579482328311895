package io.tideline.broker.group;

import io.micrometer.core.instrument.Counter;
import io.tideline.broker.group.assignment.TopicMatcher;

/** What the groups of one coordinator share. */
record GroupContext(
        GroupConfig config,
        GroupHost host,
        GroupLog log,
        Timers timers,
        Memory memory,
        TopicMatcher matcher,
        Counter rebalances) {}
