/**
 * The runtime that every kind of coordinator shares. It loads a partition, writes to it, waits for commits, confirms
 * the leadership, and unloads.
 */
@NullMarked
package io.tideline.coordinator.runtime;

import org.jspecify.annotations.NullMarked;
