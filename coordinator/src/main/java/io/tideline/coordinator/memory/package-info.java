/** How much heap the coordinators may take, and what they evict. */
@NullMarked
package io.tideline.coordinator.memory;

import org.jspecify.annotations.NullMarked;
