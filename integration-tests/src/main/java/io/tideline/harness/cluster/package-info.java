/** Clusters of real Tideline or Apache Kafka processes on loopback, and the faults that can be done to them. */
@NullMarked
package io.tideline.harness.cluster;

import org.jspecify.annotations.NullMarked;
