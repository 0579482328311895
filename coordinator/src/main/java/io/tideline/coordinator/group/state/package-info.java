/** What groups of every type share: their settings, their metadata and its record. */
@NullMarked
package io.tideline.coordinator.group.state;

import org.jspecify.annotations.NullMarked;
