/** Server-side assignors, and regex subscriptions. */
@NullMarked
package io.tideline.coordinator.group.assignment;

import org.jspecify.annotations.NullMarked;
