package io.tideline.broker.group;

import io.micrometer.core.instrument.Counter;

/** What the groups of one coordinator share. */
record GroupContext(
        GroupConfig config, GroupHost host, GroupLog log, Timers timers, Memory memory, Counter rebalances) {}
