package io.tideline.broker.group;

import java.util.UUID;

/** Where a group is to go on in a partition. It is void in any other topic that comes to have the name. */
record CommittedOffset(UUID topicId, long offset, int leaderEpoch, String metadata, long timeMillis) {}
