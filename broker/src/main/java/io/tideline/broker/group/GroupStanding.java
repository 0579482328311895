package io.tideline.broker.group;

import io.tideline.protocol.PartitionId;
import java.util.Map;

/** How many members a group has, and how far it has committed. */
public record GroupStanding(String id, int members, Map<PartitionId, Long> offsets) {}
