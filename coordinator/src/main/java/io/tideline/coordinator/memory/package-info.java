/** Heap limits for the coordinators, and the order of eviction. */
@NullMarked
package io.tideline.coordinator.memory;

import org.jspecify.annotations.NullMarked;
