/** The transaction coordinator, and its calls to partition leaders: markers, verification and hanging transactions. */
@NullMarked
package io.tideline.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
