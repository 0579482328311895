/** What groups of every type share: settings, metadata and its record, and memory accounting. */
@NullMarked
package io.tideline.coordinator.group.state;

import org.jspecify.annotations.NullMarked;
