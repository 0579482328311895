/** A node's probes, metrics and console, on one HTTP port. */
@NullMarked
package io.tideline.broker.monitoring;

import org.jspecify.annotations.NullMarked;
