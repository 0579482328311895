/** ListOffsets, OffsetForLeaderEpoch and DeleteRecords. */
@NullMarked
package io.tideline.broker.api.offsets;

import org.jspecify.annotations.NullMarked;
