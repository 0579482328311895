/** What every kind of coordinator runs on: it loads a partition, writes to it, waits for commits, proves its leadership, and unloads. */
@NullMarked
package io.tideline.coordinator.runtime;

import org.jspecify.annotations.NullMarked;
