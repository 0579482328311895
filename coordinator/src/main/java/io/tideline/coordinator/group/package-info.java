/** The group coordinator: it loads groups, routes requests to their protocol, and expires and evicts them. */
@NullMarked
package io.tideline.coordinator.group;

import org.jspecify.annotations.NullMarked;
