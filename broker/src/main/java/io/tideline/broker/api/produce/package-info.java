/** Produce. */
@NullMarked
package io.tideline.broker.api.produce;

import org.jspecify.annotations.NullMarked;
