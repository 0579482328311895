package io.tideline.broker.group;

import java.util.Map;
import io.tideline.protocol.PartitionId;
/** How many members a group has, and how far it has committed. */
public record GroupStanding(String id, int members, Map<PartitionId, Long> offsets) {}
