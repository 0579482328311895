/** The assignors that run in the coordinator, and subscriptions by regular expression. */
@NullMarked
package io.tideline.coordinator.group.assignment;

import org.jspecify.annotations.NullMarked;
