/** What a node knows of the cluster, and where a request for a partition has to go. */
@NullMarked
package io.tideline.broker.routing;

import org.jspecify.annotations.NullMarked;
