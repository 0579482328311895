/** The transaction coordinator, and its dealings with partitions' leaders. */
@NullMarked
package io.tideline.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
