/** What a scrape shows beyond the meters that the parts of a node keep themselves. */
@NullMarked
package io.tideline.broker.metrics;

import org.jspecify.annotations.NullMarked;
