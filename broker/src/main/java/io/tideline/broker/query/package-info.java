/** Queries between nodes, for the console and the metrics. */
@NullMarked
package io.tideline.broker.query;

import org.jspecify.annotations.NullMarked;
