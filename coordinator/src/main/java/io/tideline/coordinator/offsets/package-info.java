/** Groups' committed offsets. */
@NullMarked
package io.tideline.coordinator.offsets;

import org.jspecify.annotations.NullMarked;
