/** The group coordinator. */
@NullMarked
package io.tideline.coordinator.group;

import org.jspecify.annotations.NullMarked;
