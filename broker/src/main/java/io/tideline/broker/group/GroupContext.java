package io.tideline.broker.group;

import io.tideline.broker.group.assignment.TopicMatcher;
import io.micrometer.core.instrument.Counter;

/** What the groups of one coordinator share. */
record GroupContext(
        GroupConfig config, GroupHost host, GroupLog log, Timers timers, Memory memory, TopicMatcher matcher, Counter rebalances) {}
