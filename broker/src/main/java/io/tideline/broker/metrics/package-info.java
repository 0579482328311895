/** The metrics that are computed for each scrape, such as those of partitions and consumer lag. */
@NullMarked
package io.tideline.broker.metrics;

import org.jspecify.annotations.NullMarked;
