/** Wires the store, the replicas and the coordinators to a node's disk, clock and metadata. */
@NullMarked
package io.tideline.broker.partition;

import org.jspecify.annotations.NullMarked;
