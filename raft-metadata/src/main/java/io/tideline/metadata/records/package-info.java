/** The protobuf records of the metadata log and its snapshots. */
@NullMarked
package io.tideline.metadata.records;

import org.jspecify.annotations.NullMarked;
