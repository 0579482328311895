/** The health of the cluster and of this node, for probes, metrics and the console. */
@NullMarked
package io.tideline.broker.health;

import org.jspecify.annotations.NullMarked;
